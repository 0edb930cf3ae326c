# The helpers that AI::MXNet's tests use: what they compare, draw and fetch.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use File::Temp        qw(tempdir);
use IO::Compress::Zip ();
use JSON::PP          qw(decode_json);
use Test::More;

use AI::MXLoom            qw(mx);
use AI::MXLoom::TestUtils qw(almost_equal allclose dies_ok dies_like mlp2 conv check_consistency GetMNIST_ubyte GetCifar10 /^rand/);
use Helpers;

my ( $nd, $x ) = ( mx->nd, mx->sym->var('x') );

# The outcome and the name of each test that the code runs.
sub reported (&) {
    my ($code) = @_;
    return map { ( $_->causes_fail ? 'not ' : q{} ) . $_->name } grep { $_->increments_count } @{ Test2::API::intercept( sub { $code->() } ) };
}

is_deeply [ map { almost_equal( @{$_} ) ? 1 : 0 } [ [1], [ 1, 1 ] ], [ [ 1, 1 ], [ 1, 1, 1 ] ], [ [ [1], [2] ], [ 1, 2 ] ], [ ['Inf'], ['Inf'] ], [ $nd->ones(2)->to_array, [1] ] ],
  [ 0, 0, 1, 1, 1 ], 'almost_equal';
is_deeply [ map { allclose( @{$_}, 0.6 ) ? 1 : 0 } [ [0], [1] ], [ [1], [0] ] ], [ 1, 0 ], 'the tolerance grows with the expected value';
is_deeply [ reported { dies_ok( sub { die "a\n" } ); dies_ok( sub { }, 'own' ) } ], [ 'dies', 'not own' ], 'dies_ok';
for my $check ( \&dies_ok, \&dies_like ) {
    my $after;
    reported { local $@ = 'kept'; $check->( sub { die "a\n" }, qr/a/ ); $after = $@ };
    is $after, 'kept', 'the last error stays';
}

sub layers {
    my ($symbol) = @_;
    return join q{ }, map { $_->{attrs}{act_type} // $_->{name} } grep { $_->{op} ne 'null' } @{ decode_json( $symbol->tojson )->{nodes} };
}
is layers( mlp2() ), 'fc1 relu fc2',                                      'the layers of mlp2';
is layers( conv() ), 'conv1 bn1 relu mp1 conv2 bn2 relu mp2 flatten fc2 sm', 'and of conv';

my @bindings = map { +{ ctx => mx->cpu($_), shapes => { x => [ 2000, 1 ] } } } 0, 1;
my ( $same, $other ) = map { $x->_mul_scalar( scalar => 1, name => $_ ) } qw(y z);
my @names = ( 'there are bindings to compare', (qw(list_arguments list_outputs) ) x 2, qw(x_gradient y_output y_output_in_training) );
is_deeply [ map { s/ agrees(?: in binding 1)?\z//r } reported { check_consistency( $same, \@bindings ) } ], \@names, 'check_consistency names what it compares';
is_deeply [ grep { /\Anot / } reported { check_consistency( [ $same, $other ], \@bindings, grad_req => 'null' ) } ],
  [ 'not list_outputs agrees', 'not y_output agrees in binding 1' ], 'and what differs';
is_deeply [ reported { check_consistency( [$same], \@bindings ) } ], [ 'there are bindings to compare', 'not each binding has a symbol' ], 'it stops without enough symbols';
is_deeply [ reported { check_consistency( $same, [ $bindings[0] ] ) } ], ['not there are bindings to compare'], 'or bindings';

sub results { my @arguments = @_; my $results; reported { $results = check_consistency(@arguments) }; return $results }
sub moments { my ($array) = @_; return [ map { $_->mean->asscalar } $array, $array**2 ] }
mx->random->seed(1);
ok almost_equal( moments( results( $same, \@bindings )->{y_output} ),             [ 0, 1 ], 0.07 ), 'its values are normal';
ok almost_equal( moments( results( $same, \@bindings, scale => 2 )->{y_output} ), [ 0, 4 ], 0.15 ), 'with a scale';
is results( $same, \@bindings )->{y_output}->context, 'cpu(0)', q{the results are the first binding's};
my @pair    = map { +{ ctx => mx->cpu, shapes => { x => [ 2, 1 ] }, type_dict => { x => 'float64' } } } 0, 1;
my @weights = ( arg_params => { x => [ [1], [3] ], n_gamma => [1], n_beta => [0] } );
my $results = results( $x->BatchNorm( eps => 1e-9, name => 'n' ), \@pair, @weights, aux_params => { n_moving_var => 4 } );
ok almost_equal( [ map { $_->aslist } @{$results}{qw(n_output n_output_in_training)} ], [ [ [0.5], [1.5] ], [ [-1], [1] ] ] ), 'it predicts with the given states, and then trains';
is results( $same, \@pair, arg_params => { x => [ [0.1], [0] ] } )->{y_output}->aslist->[0][0], 0.1, 'in the precision of the binding';
my @integers = map { +{ %{$_}, type_dict => { x => 'int32' } } } @pair;
is scalar( grep { /\Anot / } reported { check_consistency( [ $same, $x->_plus_scalar( scalar => 1, name => 'y' ) ], \@integers, grad_req => 'null' ) } ), 1, 'integers must be equal';

srand 1;
is_deeply [ map { scalar @{$_} } rand_shape_2d( 1, 1, 1 ), rand_shape_3d( 1, 1, 1, 1 ), rand_shape_nd(5) ], [ 2, 3, 5 ], 'the ranks of shapes';
is_deeply [ rand_shape_2d( 1, 1000 )->[0], @{ rand_shape_3d( 1, 1, 1 ) }, randint( 5, 2 ) ], [ 1, 1, 1, 1, 5 ], 'their limits';
for my $settings ( [ 'csr', 'uniform', qw(indptr indices data) ], [ 'row_sparse', 'uniform', qw(data indices) ], [ 'csr', 'powerlaw', qw(indptr indices data) ] ) {
    my ( $stype, $distribution, @parts ) = @{$settings};
    my ( $array, $given ) = rand_sparse_ndarray( [ 12, 200 ], $stype, density => 0.5, dtype => 'float64', distribution => $distribution );
    is_deeply [ $array->dtype, $array->shape, map { $_->shape } @{$given} ], [ 'float64', [ 12, 200 ], map { $array->$_->shape } @parts ], "the parts of a $distribution $stype array";
    ok almost_equal( moments( $array->data ), [ 1 / 2, 1 / 3 ], 0.03 ), 'whose entries are between 0 and 1';
}
is rand_sparse_ndarray( [ 2, 4 ], 'csr', density => 0.5, distribution => 'powerlaw' )->data->size, 4, 'two entries for each row are enough';

# In place of the network, this writes an archive whose files hold their own names.
my ( @fetched, @archived );
{
    no warnings qw(once redefine);
    *AI::MXLoom::Gluon::Utils::download = sub {
        my ( undef, $url, %given ) = @_;
        push @fetched, $url =~ s{.*/}{}r;
        my $zip = IO::Compress::Zip->new( $given{path}, Name => 'other' ) or die "cannot write $given{path}";
        $zip->newStream( Name => $_ ) && $zip->print($_) for @archived;
        $zip->close;
        return $given{path};
    };
}
sub contents { return [ map { open my $file, '<', $_ or die "cannot read $_: $!"; readline $file } @_ ] }
chdir tempdir( CLEANUP => 1 ) or die "cannot enter a folder: $!";
@archived = map { ( "$_-images-idx3-ubyte", "$_-labels-idx1-ubyte" ) } qw(t10k train);
GetMNIST_ubyte() for 1, 2;
is_deeply [ \@fetched, contents( glob 'data/*ubyte*' ) ], [ ['mnist.zip'], \@archived ], 'a data set is fetched once';
@archived = 'cifar/train.rec';
like error_of { GetCifar10() }, qr{cannot unpack cifar/test.rec from data/cifar10.zip}, 'an archive that lacks a file';
unshift @archived, 'cifar/test.rec';
GetCifar10();
is_deeply contents( glob 'data/cifar/*.rec' ), \@archived, 'is fetched again';
chdir q{/} or die "cannot leave the folder: $!";

done_testing;
