# What each kind of Perl value becomes in the runtime, and back.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use JSON::PP   ();
use List::Util qw(pairs);
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

package Path { use overload q{""} => sub { $_[0][0] } }
package Doubler { use overload '&{}' => sub { sub { 2 * $_[0] } } }

my ( $nd, $one ) = ( mx->nd, mx->nd->ones(1) );

sub untyped  { my ($value) = @_; return arrived( 'base.deep_copy', sub { mx->base->deep_copy( value => $value ) } )->{value} }
sub returned { my ($value) = @_; return mx->base->inherited( value => $value ) }
sub key_list { my ($hash)  = @_; return JSON::PP->new->encode( [ keys %{$hash} ] ) }

sub table {
    my ( $name, $convert, @pairs ) = @_;
    is eval { $convert->( $_->[0] ) } // ( ref $@ ? $@->kind : $@ ), $_->[1], "$name: $_->[1]" for pairs @pairs;
    return;
}

my ( $compared, $negative_zero ) = ( 2.5, -0.0 );
note $compared > 2, $negative_zero == 0, int $compared;
table(
    'where any value fits', \&untyped,
    undef, 'null', 2 => '2', 0.5 => '0.5', '2' => '"2"', q{} => '""', "\xe9" => '"\u00e9"', !!1 => 'true', !!0 => 'false',
    JSON::PP::true, 'true', JSON::PP::false, 'false', $compared => '2.5', $negative_zero => '-0.0', 0 => '0', -1.5 => '-1.5',
    sqrt(0) => '0.0', 9223372036854775807 => '9223372036854775807', 9223372036854775808, 'value',
    [ 1, [ 'a', undef ] ] => '[1, ["a", null]]', { b => 1, a => [0.5] } => '{"a": [0.5], "b": 1}', sub { } => '{"function": null}',
    $one->to_array => '{"array": [1.0]}', bless( [], 'Other' ) => '{"function": null}',
);
table(
    'an integer', sub { my ($id) = @_; arrived( 'Dataset.item', sub { mx->gluon->data->SimpleDataset( [] )->at( idx => $id ) } )->{idx} },
    ' +7 ' => 7, '0' => 0, '9223372036854775807' => '9223372036854775807', '1e2' => 100, sqrt(9) => 3, !!1 => 1, 2.5 => 'type', 'seven' => 'type', '9007199254740993' => '9007199254740993',
    '9223372036854775808' => 'value', 2**53 => '9007199254740992', [1] => 'type', undef, 'type',
);
table(
    'a float', sub { my ($start) = @_; arrived( 'nd.arange', sub { $nd->arange( start => $start ) } )->{start} },
    2 => '2.0', '0' => '0.0', '1e-1' => '0.1', 'inf' => 'Infinity', 'seven' => 'type', [] => 'type',
);
table(
    'a flag', sub { my ($flag) = @_; arrived( 'NDArray.astype', sub { $one->astype( 'int8', copy => $flag ) } )->{copy} },
    undef, 'false', q{} => 'false', '0.0' => 'false', -1 => 'true', 0.5 => 'true', 1 => 'true', 'yes' => 'type', [] => 'type',
);
table(
    'an integer or a float', sub { my ($value) = @_; arrived( 'nd.full', sub { $nd->full( 1, val => $value ) } )->{val} },
    2 => '2', sqrt(4) => '2.0', '2' => '2', '2.5' => '2.5', !!1 => '1', 'two' => 'type', $one->to_array => 'type',
);
table(
    'an integer or a string', sub { my ($key) = @_; arrived( 'DataBatch.new', sub { mx->io->DataBatch( [], bucket_key => $key ) } )->{bucket_key} },
    2 => '2', '2' => '"2"', sqrt(4) => '2', 2.5 => 'type', sqrt( 2**104 ) * 1.5 => '6755399441055744', sqrt( 2**106 ) => 'type', "\xe9" => '"\u00e9"', !!1 => '1', [] => 'type',
);
table(
    'bytes', sub { my ($bytes) = @_; arrived( 'base.from_bytes', sub { mx->base->from_bytes( data => $bytes ) } )->{data} },
    "\xe9" => '{"array": [233]}', substr( "\xe9\x{100}", 0, 1 ) => '{"array": [233]}', 7 => '{"array": [55]}', "\x{100}" => 'value', [] => 'type',
);
table(
    'a path', sub { my ($path) = @_; arrived( 'nd.load', sub { $nd->load( fname => $path ) } )->{fname} },
    7 => '"7"', bless( ['a/b'], 'Path' ) => '"a/b"', "\xc3\xa9" => '"\u00e9"', "\x{100}" => '"\u0100"', [] => 'type', mx->cpu, 'type',
);
table(
    'a record', sub { my ($header) = @_; arrived( 'recordio.pack', sub { mx->recordio->pack( header => $header, s => q{} ) } )->{header} },
    [ '1', '2', '3', '4' ] => '[1, 2.0, 3, 4]', { id2 => '4', id => '3', label => [2], flag => '1' } => '[1, {"array": [2]}, 3, 4]',
    ( mx->recordio->unpack( mx->recordio->pack( [ 0, 2, 3, 4 ], 'a' ) ) )[0] => '[0, 2.0, 3, 4]',
    [ 1 .. 5 ] => 'type', { flag => 1, label => 2, id => 3, id2 => 4, id3 => 5 } => 'type', 1 => 'type',
);
table(
    'bytes or an array', sub { my ($image) = @_; arrived( 'image.imdecode', sub { mx->image->imdecode( buf => $image ) } )->{buf} },
    "\xff" => '{"array": [255]}', [1] => '{"array": [1]}', "\x{100}" => 'value',
);
table(
    'a flag or an array', sub { my ($mean) = @_; arrived( 'image.create_augmenter', sub { mx->image->CreateAugmenter( [ 3, 2, 2 ], mean => $mean ) } )->{mean} },
    2 => 'true', '0.0' => 'false', q{} => 'false', [ 1, 2 ] => '{"array": [1, 2]}', 'yes' => 'type',
);
table(
    'a column', sub { my ($column) = @_; arrived( 'ArrayDataset.new', sub { mx->gluon->data->ArrayDataset( columns => [$column] ) } )->{columns} },
    [ [1], [2] ] => '[{"array": [[1], [2]]}]', [ { a => 1 } ] => '[[{"a": 1}]]', [ [ {} ] ] => '[[[{}]]]',
);
table(
    'a record or an object', sub { my ($input) = @_; arrived( 'DataBatch.new', sub { mx->io->DataBatch( [], provide_data => [$input] ) } )->{provide_data} },
    [ 1, '2' ] => '[["1", [2]]]', { name => 1, shape => '2' } => '[["1", [2]]]', bless( [ 1, '2' ], 'AI::MXLoom::Record::NamedShape' ) => '[["1", [2]]]', 'a' => 'type',
);
table(
    'one request or several', sub { my ($request) = @_; arrived( 'Symbol.bind', sub { mx->sym->var('x')->bind( mx->cpu, [], grad_req => $request ) } )->{grad_req} },
    'add' => '"add"', ['add'] => '["add"]', [] => '[]', { 1 => 'add' } => '{"1": "add"}', 'often' => 'value',
);
like error_of { mx->image->imdecode("\x{100}") }, qr/argument 'buf'/, 'wide characters are text';
is kind_of { mx->sym->var( name => [] ) },                'type', 'a reference is no string';
is kind_of { $nd->concatenate( arrays => $one ) },        'type', 'one array is no list';
is kind_of { mx->optimizer->SGD->set_lr_mult( args_lr_mult => 1 ) }, 'type', 'a number is no map';
is kind_of { $nd->array( source_array => 'text' ) },      'type', 'text is no array';
is kind_of { mx->kv->create->set_updater( updater => $_ ) }, 'type', 'only code is a callback' for 'AI::MXLoom::SGD', {}, \1, bless [], 'Other';
like error_of { mx->metric->create( metric => bless [], 'Other' ) }, qr/other=array/i, 'also among alternatives';
is kind_of { mx->io->DataBatch( [], bucket_key => \1 ) }, 'type', 'no reference is a key';
is kind_of { mx->optimizer->register( name => 'own', factory => $_ ) }, 'type', 'only code or a class is a factory' for q{}, 'No::Class', [];

my $integers = $nd->full( 1, 2**53, dtype => 'int64' );
'a 3' =~ /(\d)/;
is_deeply [ map { $_->asscalar } $integers + 1, $integers + $1, $integers + '5', $one + 0.5 ],
  [ 9007199254740993, 9007199254740995, 9007199254740997, 1.5 ], 'a number beside an array';
is_deeply [ map { my $other = $_; kind_of { $one + $other } } ~0, 'a', undef, mx->cpu ], [qw(value type type type)], 'and what is none';
require Tie::Scalar;
tie my $magical, 'Tie::StdScalar', 1;
note $magical + 0;
${ tied $magical } = 2;
is( ( $one + $magical )->asscalar, 3, 'a tied one is read anew' );

my $code   = sub { };
my $packed = AI::MXLoom::PackedArray->new( 'int8', [ 1, 2 ], "\1\2" );
is_deeply returned($_), $_, 'a value comes back' for undef, q{}, "a\0\x{1F600}", -3, 0.25, [], [ 1, [ undef, 'b' ] ], {}, { a => { b => [1], c => 2 }, d => 3 };
is error_of { $_ = 2 for @{ returned( [ !!1, !!0 ] ) } }, undef, 'as a copy that can be changed';
is returned($code), $code, 'and so does one that only Perl knows';
is_deeply [ map { $_->dtype, $_->aslist } returned($packed) ], [ 'int8', [ [ 1, 2 ] ] ], 'and an array';
is untyped( returned( [ !!1, !!0 ] ) ), '[true, false]', 'a boolean among other values stays one';
is key_list( returned( { 10 => 1, -2 => 1, '01' => 1, 0 => 1, a => 1 } ) ), '[-2,0,"01",10,"a"]', 'the keys of a plain hash are sorted, and digits are numbers';
tie my %ordered, 'AI::MXLoom::OrderedHash', '10' => 1, 2 => 1;
is key_list( returned( \%ordered ) ), '["10",2]', 'those of an ordered one stay as they are';
require Tie::Hash;
tie my %tied, 'Tie::StdHash';
%tied = map { $_ => 1 } 1 .. 5;
is key_list( returned( \%tied ) ), '[1,2,3,4,5]', 'any other tied hash is plain';
is key_list( mx->sym->var( 'x', attr => { 1 => 'a' } )->list_attr ), '["1"]', 'where keys are strings, digits stay strings';

sub nested { my ( $depth, $wrap ) = @_; my $value = 1; $value = $wrap->($value) for 1 .. $depth; return $value }
for my $wrap ( sub { [@_] }, sub { +{ a => @_ } } ) {
    is_deeply [ map { my $value = nested( $_, $wrap ); kind_of { returned($value) } } 60, 61 ], [ 'no error', 'value' ], '60 levels may be nested';
}

my $dataset = mx->gluon->data->SimpleDataset( [3] );
is $dataset->transform( bless [], 'Doubler' )->at(0), 6, 'an object that can be called is a callback';
is_deeply [ map { $dataset->transform($_)->at(0) } sub { ( 1, 2 ) }, sub { [1] }, sub { 1 }, sub { return } ], [ [ 1, 2 ], [1], 1, undef ], 'several results are a list';
is_deeply $dataset->transform( sub { nested( 60, sub { [@_] } ) } )->at(0), nested( 60, sub { [@_] } ), 'a result has 60 levels of its own';
{
    local $@ = 'kept';
    $dataset->transform( sub { eval { die "caught\n" }; 1 } )->at(0);
    is $@, 'kept', 'a callback leaves the last error alone';
}
my $metric = mx->metric->CustomMetric( sub { wantarray ? 1 : '2' } );
$metric->update( $one, $one );
is scalar $metric->get, 2, 'a single result is taken in scalar context';

my ($header) = mx->recordio->unpack( mx->recordio->pack( [ 0, 2, 3, 4 ], "\xff" ) );
is_deeply [ $header->label, $header->id2, untyped($header) ], [ 2, 4, '[0, 2.0, 3, 4]' ], 'a record inside another has its accessors';
is_deeply [ map { "$_" } mx->optimizer->SGD->multi_precision, mx->optimizer->SGD( multi_precision => 1 )->multi_precision ], [ 0, 1 ], 'a flag is a digit';

# Where it is not installed, the one method that is needed stands in for it.
my $pairs = eval { require Hash::Ordered; Hash::Ordered->new( b => 1, a => 2 ) } // do {
    no warnings 'once';
    *Hash::Ordered::as_list = sub { @{ $_[0] } };
    bless [ b => 1, a => 2 ], 'Hash::Ordered';
};
is untyped($pairs), '{"b": 1, "a": 2}', 'a Hash::Ordered keeps its order';

done_testing;
