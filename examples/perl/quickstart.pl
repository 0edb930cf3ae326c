use v5.26;
use warnings;
use AI::MXLoom qw(mx);

my $x     = mx->nd->array( [ [ 0, 0 ], [ 0, 1 ], [ 1, 0 ], [ 1, 1 ] ] );
my $y     = mx->nd->array( [ 0, 1, 1, 1 ] );
my $data  = mx->io->NDArrayIter( $x, $y, batch_size => 4 );
my $net   = mx->sym->FullyConnected( mx->sym->var('data'), num_hidden => 2 );
my $model = mx->mod->Module( mx->sym->SoftmaxOutput( $net, name => 'softmax' ) );
$model->fit( $data, optimizer_params => { learning_rate => 1 }, num_epoch => 50 );
printf "accuracy %.2f\n", $model->score( $data, 'acc' )->{accuracy};
