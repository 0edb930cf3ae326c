# What AI::MXNet has beside its bindings: Base, TestUtils, drawings, and a few small classes.
use v5.26;
use warnings;
use File::Temp ();
use FindBin;
use List::Util ();
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom       qw(mx);
use AI::MXLoom::Base qw(bisect_left as_array zip enumerate assert digitize hash array_index range), qw(/^(DTYPE_(STR_TO_MX|MX_TO_STR)|GRAD|STORAGE)/);
use AI::MXLoom::Logging;
use AI::MXLoom::TestUtils qw(almost_equal allclose dies_like mlp2 conv check_consistency /^rand/);
use Helpers;

my ( $nd, $x, $y ) = ( mx->nd, map { mx->sym->var($_) } qw(x y) );

is_deeply [ @{ +DTYPE_STR_TO_MX }{qw(float32 float64 float16 uint8 int32 int8 int64)}, DTYPE_MX_TO_STR->{4} ], [ 0 .. 6, 'int32' ], 'the codes of types';
is_deeply [ @{ +GRAD_REQ_MAP }{qw(null write add)}, STORAGE_TYPE_CSR, STORAGE_TYPE_ID_TO_STR->{1} ], [ 0, 1, 3, 2, 'row_sparse' ], 'and other codes';
is_deeply [ STORAGE_TYPE_UNDEFINED, STORAGE_TYPE_DEFAULT, STORAGE_TYPE_ROW_SPARSE, @{ +STORAGE_TYPE_STR_TO_ID }{qw(undefined default row_sparse csr)} ], [ -1, 0, 1, -1 .. 2 ], 'those of storage types';
is_deeply [ map { bisect_left( [ 1, 3, 3, 5 ], $_ ) } 0 .. 6 ], [ 0, 0, 1, 1, 3, 3, 4 ], 'bisect_left';
is_deeply [ bisect_left( [ 1, 3, 5 ], 0, 1 ), bisect_left( [ 1, 3, 5 ], 9, 0, 2 ) ], [ 1, 2 ], 'within bounds';
is_deeply [ map { digitize( $_, [ 1, 3 ] ) } 0 .. 3 ], [ 0, 1, 1, 2 ], 'digitize';
is_deeply [ as_array(1), as_array( [2] ), array_index( 'b', [qw(a b)] ), hash("\x{e9}") ], [ [1], [2], 1, 0x66ddcd97 ], 'small helpers';
is_deeply [ [ range( 1, 4 ) ], [ range( 5, 0, -2 ) ] ], [ [ 1, 2, 3 ], [ 5, 3, 1 ] ], 'range';
is_deeply [ zip( [ 1, 2, 3 ], [ 4, 5 ] ), enumerate( ['a'] ), zip() ], [ [ 1, 4 ], [ 2, 5 ], [ 0, 'a' ] ], 'zip and enumerate';
enumerate( sub { is "@_", '0 a b', 'with code' }, ['a'], ['b'] );
like error_of { $_->(1) }, qr/takes array references/, 'of no lists' for \&zip, \&enumerate;
like error_of { assert( 0, 'why' ) }, qr/\Awhy/, 'assert';

is_deeply [ map { 0 + !!almost_equal( @{$_} ) } [ [1], [1.000019] ], [ [1], [1.000021] ], [ [ 2, 2 ], [2] ], [ [ 2, 3 ], [2] ], [ [ 1, 2 ], [ 1, 2, 3 ] ], [ [3], [1], 1 ], [ [3.1], [1], 1 ] ],
    [ 1, 0, 1, 0, 0, 1, 0 ], 'almost_equal';
ok !almost_equal( $nd->ones( [ 2, 3 ] ), $nd->ones( [ 3, 2 ] ) ) && almost_equal( $nd->ones( [ 1, 3 ] ), $nd->ones(3) ), 'ignores only lengths of 1';
ok allclose( [1], [1.0000019] ) && !allclose( [1], [1.0000021] ) && allclose( [1], [2], 0.5 ), 'allclose';
ok dies_like( sub { die "a\n" }, qr/a/ ) && !dies_like( sub { die "a\n" }, qr/b/ ) && !dies_like( sub { }, qr// ), 'dies_like';

is_deeply mlp2()->infer_shape( data => [ 2, 3 ] )->arguments, [ [ 2, 3 ], [ 1000, 3 ], [1000], [ 10, 1000 ], [10] ], 'mlp2';
is_deeply [ @{ conv()->infer_shape( data => [ 1, 1, 70, 70 ] )->arguments }[ 1, 5, 9 ] ], [ [ 32, 1, 3, 3 ], [ 32, 32, 3, 3 ], [ 10, 512 ] ], 'conv';
is "@{ conv()->get_internals->list_outputs }" =~ s/\S+(?<!_output)(?: |\z)|_output//gr, 'conv1 bn1 relu1 mp1 conv2 bn2 relu2 mp2 flatten fc2 sm', 'its layers';

sub failures_in {
    my (@arguments) = @_;
    my $results;
    my $events = Test2::API::intercept( sub { $results = check_consistency(@arguments) } );
    return wantarray ? $results : scalar grep { $_->causes_fail } @{$events};
}
my @bindings = map { +{ ctx => mx->cpu, shapes => { x => [2] }, type_dict => { x => $_ } } } qw(float32 float64);
my ( $square, $near, $far ) = map { $x->elemwise_mul( $x + $_, name => 'out' ) } 0, 1e-4, 0.1;
my @at = ( arg_params => { x => [ 1, 2 ] } );
my ($results) = failures_in( $square, \@bindings, @at );
is_deeply { map { $_ => $results->{$_}->aslist } keys %{$results} }, { out_output => [ 1, 4 ], out_output_in_training => [ 1, 4 ], x_gradient => [ 2, 16 ] }, 'check_consistency';
is_deeply [ map { scalar failures_in( [ $square, @{$_}[0] ], \@bindings, @at, @{$_}[ 1 .. $#{$_} ] ) } [$near], [$far], [ $far, tol => 1 ], [ $far, grad_req => 'null' ] ], [ 0, 3, 0, 1 ], 'counts what differs';
is_deeply [ map { scalar failures_in( @{$_} ) } [ $square, \@bindings ], [ $square, [ $bindings[0] ] ], [ [$square], \@bindings ] ], [ 0, 1, 1 ], 'and needs two of each';

srand 1;
mx->random->seed(1);
sub span { my ($draw) = @_; my @all = map { $draw->() } 1 .. 300; return [ List::Util::min(@all), List::Util::max(@all) ] }
is_deeply [ map { span($_) } sub { randint() }, sub { randint( 2, 5 ) }, sub { randint( 3, 3 ) }, sub { rand_shape_2d()->[1] }, sub { rand_shape_3d( 9, 9, 2 )->[2] }, sub { rand_shape_2d( 9, 4 )->[1] }, sub { rand_shape_nd( 4, 3 )->[3] } ],
    [ [ 0, 9 ], [ 2, 4 ], [ 3, 3 ], [ 1, 10 ], [ 1, 2 ], [ 1, 4 ], [ 1, 3 ] ], 'random integers and shapes';
my $normal = rand_ndarray( [3000], undef, undef, 'float64' );
ok $normal->dtype eq 'float64' && almost_equal( $nd->concat( $normal->mean, $normal->square->mean, dim => 0 ), [ 0, 1 ], 0.08 ), 'a dense random array';
for my $stype (qw(csr row_sparse)) {
    my $array = rand_ndarray( [ 900, 3 ], $stype, 0.25, 'float64' );
    my $dense = $array->tostype('default');
    is_deeply [ $array->stype, $array->dtype, map { sprintf '%.0f', 8 * $_->mean->asscalar } $dense != 0, $dense ], [ $stype, 'float64', 2, 1 ], "a random $stype array";
}
is_deeply [ map { $_->aslist } @{ ( rand_sparse_ndarray( [ 3, 5 ], 'csr', density => 0.65, distribution => 'powerlaw' ) )[1] }[ 0, 1 ] ], [ [ 0, 2, 6, 9 ], [ 0, 1, 0 .. 3, 0 .. 2 ] ], 'a power law';
like error_of { rand_sparse_ndarray( [ 3, 5 ], 'csr', density => 0.3, distribution => 'powerlaw' ) }, qr/fewer than two/, 'that is too thin';
like error_of { rand_sparse_ndarray( [ 3, 5 ], 'dense' ) }, qr/no random dense/, 'another storage type';

my $layer = $x->FullyConnected( num_hidden => 3, name => 'fc' )->BatchNorm( name => 'bn' );
my $net   = $layer->elemwise_add( $y, name => 'sum' );
sub summary {
    my (@arguments) = @_;
    open local *STDOUT, '>', \my $text or die "no buffer: $!";
    mx->viz->print_summary( $net, @arguments );
    return $text;
}
my $rule = '_' x 50;
is summary( { x => [ 4, 2 ] }, 50, [ 20, 28, 36, 50 ] ), <<"END", 'a summary';
$rule
Layer (type)        Output  Param # Previous Laye
@{[ '=' x 50 ]}
x(null)             2       0
$rule
fc(FullyConnected)  3       9       x
$rule
bn(BatchNorm)       3       6       fc
$rule
y(null)             3       0
$rule
sum(elemwise_add)   3       0       bn
                                    y
$rule
Total params: 15
$rule
END
like summary( undef, 40, [ 0.25, 0.5, 0.75, 1 ] ),  qr/^Layer \(ty Output Sh Param #   Previous$/m, 'columns as fractions';
like summary( undef, 40, [ 0.5, 1, 1.5, 2 ] ),      qr/\A_{40}\n.?\n=/,                              'unless the last is above 1';
like error_of { summary( undef, 40, undef, 1 ) }, qr/takes 4 by position/,                          'and nothing after them';
like summary(), qr/\A_{120}\n.{52}Output.{18}Param.{7}Previous.*Total params: 0/s, 'without shapes';
warnings_of { like error_of { summary( { y => [ 4, 3 ] } ) }, qr/do not determine/, 'with too few' };
is mx->viz->plot_network( $x->FullyConnected( num_hidden => 3, name => qq{"&\t} ), shape => { x => [ 1, 2, 4 ] }, node_attrs => { style => 'bold' } )->graph->as_text, <<'END', 'a drawing';
digraph "plot" {
    rankdir=BT
    0 [label="x" "fillcolor"="#8dd3c7" "shape"="oval" "style"="bold"]
    3 [label="\"&amp;\\x09\nFullyConnected\nnum_hidden 3" "fillcolor"="#ffffb3" "shape"="box" "style"="bold"]
    0 -> 3 [label="2x4"]
}
END
like mx->viz->plot_network( $layer, title => 'all', hide_weights => 0 )->as_text, qr/"all".*bn_moving_var/s, 'with weights';
like error_of { mx->viz->plot_network( $x, 'title' ) }, qr/takes 1 by position/, 'settings go by name';
{
    open local *STDOUT, '>', \my $table or die "no buffer: $!";
    my $shared = mx->sym->var('shared_weight');
    mx->viz->print_summary( $x->dot($shared)->dot( $shared, name => "a\tb" ), { x => [ 1, 2 ], shared_weight => [ 2, 2 ] } );
    like $table, qr/^a\\x09b\(dot\).*Total params: 4$/ms, 'a shared weight counts once, and a name stays on its line';
}
SKIP: {
    skip 'Graphviz is not installed', 4 if !grep { -x "$_/dot" } split /:/, $ENV{PATH};
    my ( $drawing, $file ) = ( mx->viz->plot_network( mx->sym->var("\x{e9}\x{3b1}"), save_format => 'plain' ), File::Temp->new );
    like $drawing->as_svg, qr/>\xc3\xa9\xce\xb1<.*<\/svg>/s, 'an image';
    is_deeply [ $drawing->render("$file"), readline($file) =~ /\A(\w+)/ ], [ "$file", 'graph' ], 'or a file, in its format';
    open my $errors, '>&', \*STDERR or die "cannot copy standard error: $!";
    open STDERR, '>', "$file" or die "cannot silence dot: $!";
    like error_of { $drawing->as_png("$file/inside") }, qr/could not draw png into \Q$file\E/, 'one that cannot be written';
    open STDERR, '>&', $errors or die "cannot restore standard error: $!";
    local $ENV{PATH} = q{};
    warnings_of { like error_of { $drawing->as_svg }, qr/cannot run Graphviz/, 'without Graphviz' };
}

my ( $graph, @inputs ) = ( $nd->CachedOp( mx->sym->Group( [ $x - $y, $x * 2 ] ) ), map { $nd->array( [$_] ) } 5, 3 );
my @targets = map { $nd->zeros(1) } 1, 2;
is_deeply [ map { $_->asscalar } @{ $graph->(@inputs) }, $nd->CachedOp( $x - $y )->( @inputs, out => $targets[0] ), $targets[0] ], [ 2, 10, 2, 2 ], 'a cached graph';
$graph->( reverse(@inputs), out => \@targets );
is_deeply [ map { $_->asscalar } @targets ], [ -2, 6 ], 'writes to out';
like error_of { $graph->( @inputs, out => $targets[0] ) }, qr/2 outputs, but out has 1/, 'all of its outputs';

my $metric = mx->metric->create( 'confidence', 2, [0.5] );
$metric->update( $nd->array( [ 0, 1, 0 ] ), [ $nd->array( [ [ 0.9, 0.1 ], [ 0.6, 0.4 ], [ 0.5, 0.5 ] ] ) ] ) for 1, 2;
is_deeply [ $metric->get ], [ [ 'P(v=0|Conf>0.5)=(2/4)', 'P(v=1|Conf>0.5)=(0/0)' ], [ 0.5, 'NaN' ] ], 'confidence';
$metric->reset;
like( ( $metric->get )[0][0], qr{0/0}, 'after a reset' );
my $named = mx->metric->create( 'confidence', num_classes => 2, confidence_thresholds => [0.5], name => 'sure', label_names => ['b'] );
$named->update( $nd->array( [ [ 1, 1 ] ], ctx => mx->cpu(1) ), $nd->array( [ [ [ 0.25, 0.75 ], [ 0, 1 ] ] ], dtype => 'float64' ) );
is_deeply [ $named->name, $named->label_names, ( $named->get )[0][1] ], [ 'sure', ['b'], 'P(v=1|Conf>0.5)=(2/2)' ], 'by name, on sequences';
like error_of { AI::MXLoom::Confidence->new( 2, [0.5], 'sure' ) }, qr/takes 2 by position/, 'whose name is no position';

my %group = ( symbol => $layer, contexts => [ mx->cpu(0), mx->cpu(1) ], param_names => [qw(fc_weight fc_bias bn_gamma bn_beta)] );
my $group = AI::MXLoom::DataParallelExecutorGroup->new( %group, data_shapes => [ [ x => [ 3, 2 ] ] ], workload => [ 1, 2 ], fixed_param_names => ['fc_bias'] );
$group->set_params( { fc_weight => sample( 3, 2 ) }, { bn_moving_var => sample(3) } );
is_deeply [ map { $_->{x}->shape } @{ $group->shared_data_arrays } ], [ [ 1, 2 ], [ 2, 2 ] ], 'a group slices its batch';
is_deeply [ @{ $group->grad_req }{qw(x fc_weight fc_bias)} ], [qw(null write null)], 'has gradients';
my $follower = AI::MXLoom::DataParallelExecutorGroup->new( %group, data_shapes => [ mx->io->DataDesc( x => [ 2, 2 ] ) ], shared_group => $group, for_training => 0 );
my @copies = map { +{ map { $_ => $nd->zeros( /weight/ ? [ 3, 2 ] : 3 ) } @{$_} } } $group->param_names, $group->aux_names;
$follower->get_params(@copies);
ok almost_equal( $_, sample( @{ $_->shape } ) ), 'and shares its values' for $copies[0]{fc_weight}, $copies[1]{bn_moving_var}, $follower->param_arrays->[0][1], $group->aux_arrays->[1][0];
ok $group->grad_arrays->[0][1] && !$follower->grad_arrays->[0][1], 'only one of which trains';
like error_of { AI::MXLoom::DataParallelExecutorGroup->new($layer) }, qr/ExecutorGroup->new: too many arguments; it takes 0/, 'its arguments go by name';
like error_of { $group->set_params( { other => sample(1) }, {} ) }, qr/other/, 'an unknown parameter';
is error_of { $group->set_params( { other => sample(1) }, {}, 1 ) }, undef, 'unless that is allowed';
my %labelled = ( symbol => ( $x * mx->sym->var('scale') )->LinearRegressionOutput( label => $y ), contexts => [ mx->cpu ], param_names => [], data_shapes => [ [ x => [ 1, 1 ] ] ], label_shapes => [ [ y => [ 1, 1 ] ] ] );
my $labelled = AI::MXLoom::DataParallelExecutorGroup->new( %labelled, inputs_need_grad => 1 );
$labelled->set_states( value => 3 );
$labelled->forward( mx->io->DataBatch( map { [ $nd->full( [ 1, 1 ], $_ ) ] } 2, 1 ) );
$labelled->backward;
is_deeply [ $labelled->get_input_grads->[0]->asscalar, sort keys %{ $labelled->shared_data_arrays->[0] } ], [ 15, qw(scale x y) ], 'an input that is no data, label or parameter is a state';
is( AI::MXLoom::DataParallelExecutorGroup->new(%labelled)->grad_req->{x}, 'null', 'data has no gradient by default' );

is_deeply [ mx->engine->set_bulk_size(4), mx->engine->set_bulk_size(0), mx->engine->bulk( 2, sub { 7 } ) ], [ 0, 4, 7 ], 'bulks';
ok mx->runtime->Features->is_enabled('opencv') && !mx->runtime->Features->features->{TENSORRT}, 'features';
like error_of { mx->runtime->Features->is_enabled('none') }, qr/no feature 'none'/, 'an unknown one';
is run_perl('use AI::MXLoom::Logging; AI::MXLoom::Logging->get_logger->$_( "%d%%", 3 ) for qw(info debug warning); AI::MXLoom::Logging->info("%")')->[1], "3%\n" x 3 . "%\n", 'a logger';

done_testing;
