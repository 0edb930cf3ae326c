# steps.pl add|mlp: prints a result, then times as many steps as each line of input asks.
use v5.26;
use warnings;
use Time::HiRes qw(time);
use AI::MXLoom  qw(mx);

mx->random->seed(1);
my $x   = mx->nd->ones( [10] );
my $net = mx->sym->var('data');
$net = mx->sym->Activation( mx->sym->FullyConnected( $net, num_hidden => $_ ), act_type => 'relu' ) for 128, 64;
$net = mx->sym->FullyConnected( $net, num_hidden => 10 );
my $model = mx->mod->Module( mx->sym->SoftmaxOutput( $net, name => 'softmax' ) );
$model->bind( data_shapes => [ [ data => [ 128, 784 ] ] ], label_shapes => [ [ softmax_label => [128] ] ] );
$model->init_params( initializer => mx->init->Xavier );
$model->init_optimizer( optimizer_params => { momentum => 0.9 } );
my $batch =
  mx->io->DataBatch( data => [ mx->nd->random->normal( shape => [ 128, 784 ] ) ], label => [ mx->nd->zeros( [128] ) ] );

sub add {
    my ($count) = @_;
    for ( 1 .. $count ) { my $sum = $x + $x }
    return $x + $x;
}

sub train {
    my ($count) = @_;
    for ( 1 .. $count ) { $model->forward_backward($batch); $model->update }
    return $model->get_outputs->[0];
}

STDOUT->autoflush;
my $run = $ARGV[0] eq 'add' ? \&add : \&train;
say '[', $run->(3)->norm->asscalar, ']';
while ( my $count = readline *STDIN ) {
    my $start = time;
    $run->($count);
    say '[', ( time - $start ) / $count, ', null]';
}
