# The forms of calls that AI::MXNet's programs use beyond the spec.
use v5.26;
use warnings;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom            qw(mx);
use AI::MXLoom::TestUtils qw(almost_equal);
use Helpers;

my ( $nd, $x, $y ) = ( mx->nd, map { mx->sym->var($_) } qw(x y) );
my $v = $nd->array( [ 3, 0, 2, 1 ] );
sub lists { return [ map { ref eq 'ARRAY' ? lists( @{$_} ) : ref ? $_->aslist : $_ } @_ ] }

sub shuffled { srand shift; return join q{ }, @{ mx->gluon->data->RandomSampler(9) }, @{ mx->io->NDArrayIter( $nd->arange(9), batch_size => 9, shuffle => 1 )->next->data->[0]->aslist } }
ok shuffled(1) eq shuffled(1) && shuffled(1) ne shuffled(2), 'shuffles follow srand';

my $out = $nd->zeros(2);
is_deeply [ map { $_->(); $out->aslist } sub { $nd->ones( 2, out => $out ) }, sub { $nd->full( 2, 3, out => $out ) }, sub { $nd->_plus_scalar( $out, { scalar => 2, out => $out } ) } ],
    [ [ 1, 1 ], [ 3, 3 ], [ 5, 5 ] ], 'out';
is_deeply lists( $v->_rminus_scalar( scalar => 1 ), $nd->_mul_scalar( data => $v, scalar => 2 ), $x->_rminus_scalar( scalar => 1 )->eval( args => { x => $v } ) ),
    [ [ -2, 1, -1, 0 ], [ 6, 0, 4, 2 ], [ [ -2, 1, -1, 0 ] ] ], 'operators by name';
like error_of { $v->_plus_scalar(1) }, qr/pairs of name and value/,                 'with a setting by position';
like error_of { $v->nothing },         qr/"nothing" via package "AI::MXLoom::NDArray"/, 'that do not exist';
is_deeply lists( map { @{$_} } $nd->histogram( $v, 2, [ 0, 4 ] ), $nd->histogram( $v, bins => 3 ), $nd->histogram( $v, $nd->array( [ 0, 1, 5 ] ) ) ),
    [ [ 2, 2 ], [ 0, 2, 4 ], [ 1, 1, 2 ], [ 0 .. 3 ], [ 1, 3 ], [ 0, 1, 5 ] ], 'histograms';
is mx->sym->histogram( $x, range => [ 0, 4 ] )->eval( args => { x => $v } )->[0]->size, 10, 'in a graph';
like error_of { mx->sym->histogram($x) }, qr/needs a range/, 'which needs a range';
is_deeply [ map { $nd->moveaxis( sample( 2, 3, 4 ), @{$_} )->shape } [ 0, 2 ], [ -1, -3 ] ], [ [ 3, 4, 2 ], [ 4, 2, 3 ] ], 'moveaxis';
like error_of { $nd->moveaxis( $v, @{$_} ) }, qr/among 1 axes/, "but not by (@{$_})" for [ 0, 1 ], [ -2, 0 ], [0];
ok almost_equal( $nd->concat( atan2( $v, 2 ), atan2( 2, $v ), atan2( $v, $v + 1 ), dim => 0 ), [ ( map { atan2 $_, 2 } 3, 0, 2, 1 ), ( map { atan2 2, $_ } 3, 0, 2, 1 ), map { atan2 $_, $_ + 1 } 3, 0, 2, 1 ] ), 'atan2';
is_deeply $x->relu( lr_mult => 2, __own__ => 'v', attr => { a => 'b' } )->list_attr, { lr_mult => 2, __lr_mult__ => 2, __own__ => 'v', a => 'b' }, 'attributes as arguments';
is_deeply $x->relu( ctx_group => 'a' )->attr('ctx_group'), 'a', 'also without others';
is mx->opt->create( 'sgd', kwargs => { momentum => 0.5 } )->momentum, 0.5, 'kwargs';
is_deeply [ map { mx->random->seed( 3, @{$_} ); mx->random->uniform( 0, 1, [2] )->aslist } [ ctx => mx->cpu ] ], [ map { mx->random->seed(3); mx->random->uniform( 0, 1, [2] )->aslist } 1 ], 'a seed for a context';
is mx->metric->create( 'top_k_accuracy', 3 )->top_k, 3, 'a metric with arguments by position';

is_deeply [ map { ref } mx->metric->create( metric => 'mse' ), mx->metric->create( 'mse', name => 'a' ), mx->metric->create( sub { 1 } ) ], [ map { "AI::MXLoom::$_" } qw(MSE MSE CustomMetric) ], 'or by name';
like error_of { mx->metric->create( ['mse'], 3 ) }, qr/too many/, 'which a list of metrics does not take';
is_deeply [ map { $_->size } @{ $nd->histogram( { a => $v } ) } ], [ 10, 11 ], 'arguments in a hash';
like error_of { $nd->histogram( $v, 2, [ 0, 4 ], 1 ) }, qr/histogram: too many arguments; it takes 3/, 'and too many';
is_deeply [ map { $nd->moveaxis( sample( 2, 3, 4 ), @{$_} )->shape } [ -3, 1 ], [ 2, 1 ] ], [ [ 3, 2, 4 ], [ 2, 4, 3 ] ], 'an axis moves to the middle';
is_deeply [ map { $nd->ones( @{$_} )->dtype } [ 2, out => $out, dtype => 'int8' ], [ out => $out, shape => 2 ], [ 2, dtype => 'int8' ] ], [qw(float32 float32 int8)], 'out stands anywhere';

my $both = mx->sym->Group( [ $x, $y ] );
is_deeply [ map { $_->name } @{$both}, $both->at('1'), $both->slice('-1'), $both->slice('x'), $y->deepcopy ], [qw(x y y y x y)], 'outputs';
is_deeply lists( $x->slice( begin => [1], end => [3] )->eval( args => { x => $v } ) ), [ [ [ 0, 2 ] ] ], 'a slice of a symbol';
my $executor = ( $x + $y )->simple_bind( mx->cpu, shapes => { x => [4] }, shared_buffer => \my %buffer );
is_deeply [ [ sort grep { !/grad/ } keys %buffer ], $executor->reshape( { x => [2], y => [2] }, partial_shaping => 1 )->arg_dict->{y}->shape ], [ [qw(x y)], [2] ], 'buffers and shapes as hashes';

my $autograd = mx->autograd;
sub modes { return join q{}, map { $_ ? 1 : 0 } @_, $autograd->is_recording, $autograd->is_training }
is join( q{ }, map { my ( $setter, $to ) = @{$_}; modes( $autograd->$setter($to) ) } map { ( [ set_is_recording => $_ ], [ set_is_training => $_ ] ) } 1, 0 ), '010 011 101 100', 'the switches';
my @pair = map { $nd->array( [$_] ) } 2, 3;
is_deeply [ map { lists( $autograd->grad_and_loss( sub { $_[0] * $_[0] * $_[1] }, $_ )->( map { $_->copy } @pair ) ) } undef, 1, [0] ],
    [ [ [ [12], [4] ], [12] ], [ [ [4] ], [12] ], [ [ [12] ], [12] ] ], 'grad_and_loss';
like error_of { $autograd->grad_and_loss( sub { } )->(1) }, qr/only an array/, 'of a number';
$_->attach_grad for @pair;
my $product = $autograd->record( sub { $pair[0] * $pair[1] } );
is scalar @{ $autograd->get_symbol($product)->list_arguments }, 2, 'the recorded graph';
$autograd->compute_gradient( [$product] );
is_deeply lists( ( map { $_->grad } @pair ), 0 + $pair[0]->_fresh_grad ), [ [3], [2], 1 ], 'compute_gradient';

my $batches = mx->io->NDArrayIter( $v, label => $v + 1, batch_size => 3 );
is_deeply lists( $batches->data, $batches->label ), [ [ [ data => $v->aslist ] ], [ [ softmax_label => [ 4, 1, 3, 2 ] ] ] ], 'the arrays of an iterator';
like error_of { $batches->getdata }, qr/no batch/, 'before its first batch';
is_deeply [ map { $batches->iter_next ? lists( $batches->getdata, $batches->getlabel, $batches->getpad ) : 'end' } 1 .. 3 ],
    [ [ [ 3, 0, 2 ], [ 4, 1, 3 ], 0 ], [ [ 1, 3, 0 ], [ 2, 4, 1 ], 2 ], 'end' ], 'iter_next';
my $several = mx->io->NDArrayIter( { a => $v, b => $v + 1 }, batch_size => 4 );
$several->iter_next;
is_deeply lists( $several->getdata, $several->getindex ), [ [ $v->aslist, [ 4, 1, 3, 2 ] ], undef ], 'several arrays';
is_deeply [ map { $_->pad } scalar <$batches> // (), do { $batches->reset; scalar <$batches> }, <$batches> ], [ 0, 2 ], 'one batch, and then the rest';
package Pairs { use parent -norequire, 'AI::MXLoom::Gluon::Data::Sampler'; sub batches { return [ [ 1, 0 ] ] } }
is_deeply( Pairs->new->list, [ [ 1, 0 ] ], 'a sampler of your own may give batches' );
my $sampler = mx->gluon->data->BatchSampler( mx->gluon->data->SequentialSampler(3), 2 );
is_deeply [ scalar <$sampler>, [<$sampler>], [ @{$sampler} ], [ @{ mx->gluon->data->SequentialSampler(2) } ] ], [ [ 0, 1 ], [ [2] ], [ [ 0, 1 ], [2] ], [ 0, 1 ] ], 'samplers';
my $loader = mx->gluon->data->DataLoader( mx->gluon->data->ArrayDataset( $v, $v * 2 ), batch_size => 4 );
is_deeply lists( map( { scalar <$loader> } 1 .. 3 ), <$loader> ), [ map { $_ && [ [ 3, 0, 2, 1 ], [ 6, 0, 4, 2 ] ] } 1, undef, 1, 1 ], 'a loader';

my $module = mx->mod->Module( $x->FullyConnected( num_hidden => 1, name => 'fc' )->BatchNorm( name => 'bn' ), data_names => ['x'], label_names => [] );
$module->bind( [ [ x => [ 2, 1 ] ] ] );
$module->init_params;
is_deeply [ sort keys %{ $module->_p->_aux_params } ], [qw(bn_moving_mean bn_moving_var)], 'the states of a module';
my @trying = ( force_init => 1, optimizer_params => { momentum => 0 } );
is error_of { $module->init_optimizer( optimizer => 'Adam', @trying ) }, undef, 'a momentum of 0 suits any optimizer';
like error_of { $module->init_optimizer( optimizer => 'adam', force_init => 1, optimizer_params => { momentum => 0.5 } ) }, qr/momentum/, 'and no other does';

my %shared = ( momentum => 0, wd => 0.5 );
$module->init_optimizer( force_init => 1, optimizer_params => \%shared, optimizer => 'adam' );
is_deeply [ \%shared, $module->optimizer->wd ], [ { momentum => 0, wd => 0.5 }, 0.5 ], 'the hash stays as it is';
like error_of { $module->init_optimizer( force_init => 1, optimizer => 'adam', optimizer_params => 1 ) }, qr/optimizer_params/, 'and must be one';
my ( $sgd, $half ) = ( mx->optimizer->SGD( learning_rate => 0.5, momentum => 0.5, multi_precision => 1 ), $v->astype('float16') );
my $state = $sgd->create_state( 0, $half );
$sgd->update( 0, $half, $half->ones_like, $state ) for 1, 2;
is_deeply [ $state->[1]->dtype, @{ lists( $half, @{$state} ) } ], [ 'float32', [ 1.75, -1.25, 0.75, -0.25 ], [ (-0.75) x 4 ], [ 1.75, -1.25, 0.75, -0.25 ] ], 'a master copy';

package OwnSGD { use parent -norequire, 'AI::MXLoom::SGD' }
my @without = ( [ $sgd, $v ], [ mx->optimizer->SGD( momentum => 0.5 ), $half ], [ OwnSGD->new( momentum => 0.5, multi_precision => 1 ), $half ] );
is_deeply [ map { my ( $optimizer, $weight ) = @{$_}; my $state; warnings_of { $state = $optimizer->create_state( 0, $weight ) }; $state->dtype } @without ], [qw(float32 float16 float16)], 'no other state has one';
is $sgd->create_state( index => 0, weight => $v )->size, 4, 'by name';
my $full = $v->copy;
$sgd->update( 1, $full, $full->ones_like, $full->zeros_like );
is_deeply $full->aslist, [ 2.5, -0.5, 1.5, 0.5 ], 'and is updated as it is';

my $net = mx->gluon->nn->HybridSequential;
$net->add( mx->gluon->nn->Dense( 1, in_units => 1, prefix => 'd_' ), mx->gluon->nn->HybridLambda( sub { $_[0]->negative( $_[1] ) } ) );
my $table = $net->[0]->params->params;
is_deeply [ $table->keys, $table->exists('d_bias'), $table->get('d_bias')->name, map { $_->name } $table->values ], [ qw(d_weight d_bias), 1, qw(d_bias d_weight d_bias) ], 'a table of parameters';
is $table->get('d_bias')->_data, undef, 'which have no data yet';
$net->initialize;
is_deeply lists( $table->get('d_bias')->_data, $table->get('d_bias')->_grad, $net->slice( [1] )->($v) ), [ [ [0] ], [ [0] ], [ -3, 0, -2, -1 ] ], 'and then have; some layers';
is_deeply lists( mx->gluon->nn->Lambda( sub { $_[0] - $_[1] } )->(@pair) ), [ [-1] ], 'a lambda of two inputs';

my $sparse = $nd->sparse;
is_deeply [ map { $_->stype, $_->_num_aux, $_->dtype } $sparse->csr_matrix( undef, shape => [ 2, 2 ], dtype => 'int32' ), $sparse->array( $sparse->empty( 'row_sparse', [ 2, 2 ] ) ) ], [qw(csr 2 int32 row_sparse 1 float32)], 'sparse arrays';
is_deeply [ map { $_->stype, $_->shape } $sparse->row_sparse_array( undef, [ 2, 3 ] ), $sparse->csr_matrix( [ [ 1, 0 ] ], shape => [ 1, 2 ] ) ], [ row_sparse => [ 2, 3 ], csr => [ 1, 2 ] ], 'their shapes';
like error_of { $sparse->csr_matrix( $_, shape => [ 1, 1 ], colour => 1 ) }, qr/no argument 'colour'/, 'an unknown argument' for undef, [ [1] ];
like error_of { $sparse->array( [1] ) }, qr/not sparse/, 'from a dense source';

my $composite = mx->metric->CompositeEvalMetric( [qw(acc mse)] );
my @edits     = (
    sub { push @{ $_[0] }, @{ $_[0] }[ 0, 1 ] }, sub { unshift @{ $_[0] }, $_[0][1] }, sub { shift( @{ $_[0] } )->name }, sub { pop( @{ $_[0] } )->name },
    sub { $_[0][0] = $_[0][1]; 0 }, sub { ( splice @{ $_[0] }, 1, 1, @{ $_[0] }[ 2, 2 ] )[0]->name }, sub { scalar( () = splice @{ $_[0] }, 3 ) }, sub { $#{ $_[0] } = 1; 0 }, sub { @{ $_[0] } = (); 0 },
);
my @model = @{ $composite->metrics };
for my $at ( keys @edits ) {
    my ( $view, $expected ) = ( $composite->metrics, $edits[$at]->( \@model ) );
    is_deeply [ $edits[$at]->($view), map { $_->name } @{$view}, @{ $composite->metrics } ], [ $expected, map { $_->name } @model, @model ], "a live list follows edit $at";
}
tie my %ordered, 'AI::MXLoom::OrderedHash', b => 1, a => 2, c => 3;
while ( my $key = each %ordered ) { delete $ordered{$key} if $key ne 'c' }
$ordered{$_} = 4 for qw(b c);
is_deeply [ %ordered, scalar(%ordered), exists $ordered{a} ], [ c => 4, b => 4, 2, !1 ], 'an ordered hash';

done_testing;
