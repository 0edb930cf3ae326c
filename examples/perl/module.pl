# Trains a Module on two contexts with unequal work loads, and resumes it from a checkpoint.
use v5.26;
use warnings;

use File::Temp qw(tempdir);
use List::Util qw(max);

use AI::MXLoom qw(mx);

my $hidden = mx->sym->FullyConnected( mx->sym->Variable('data'), num_hidden => 4, name => 'frozen' );
$hidden = mx->sym->broadcast_add( $hidden->tanh, mx->sym->Variable( 'offset', shape => [ 1, 4 ] ) );
my $net = mx->sym->SoftmaxOutput( mx->sym->FullyConnected( $hidden, num_hidden => 2, name => 'head' ), name => 'softmax' );

my %layout = (
    data_names        => ['data'],
    label_names       => ['softmax_label'],
    state_names       => ['offset'],
    fixed_param_names => [qw(frozen_weight frozen_bias)],
    context           => [ mx->cpu(0), mx->cpu(1) ],
    work_load_list    => [ 1, 3 ],
);

for my $names (qw(data_names state_names fixed_param_names)) {
    eval { mx->mod->Module( $net, %layout, $names => ['dada'] ) } or say "wrong $names: ", $@->message =~ s/\s+/ /gr;
}
{
    local $SIG{__WARN__} = sub { say 'wrong label_names only warns' };
    mx->mod->Module( symbol => $net, %layout, label_names => ['lable'] );
}

my $batch = mx->io->DataBatch(
    data  => [ mx->nd->array( [ map { [ sin $_, cos $_, $_ / 8 ] } 1 .. 8 ] ) ],
    label => [ mx->nd->array( [ map { $_ % 2 } 1 .. 8 ] ) ],
);

sub prepare {
    my ( $symbol, $on_kvstore, %params ) = @_;
    my $module = mx->mod->Module( $symbol, %layout );
    $module->bind( data_shapes => [ [ data => [ 8, 3 ] ] ], label_shapes => [ [ softmax_label => [8] ] ] );
    mx->random->seed(7);
    $module->init_params( mx->init->Xavier, %params );
    $module->set_states( value => 0.5 );
    $module->init_optimizer(
        optimizer         => 'sgd',
        optimizer_params  => { learning_rate => 0.5, momentum => 0.9 },
        update_on_kvstore => $on_kvstore,
    );
    return $module;
}

sub train {
    my ( $module, $steps ) = @_;
    for ( 1 .. $steps ) {
        $module->forward_backward($batch);
        $module->update;
    }
    return $module;
}

sub distance {
    my ( $name, @modules ) = @_;
    my ( $this, $that )    = map { $_->get_params->arg_params->{$name} } @modules;
    return abs( $this - $that )->max->asscalar;
}

my $prefix = tempdir( CLEANUP => 1 ) . '/net';
for my $on_kvstore ( 1, 0 ) {
    my $untrained = prepare( $net, $on_kvstore );
    my $unbroken  = train( prepare( $net, $on_kvstore ), 6 );
    train( prepare( $net, $on_kvstore ), 3 )->save_checkpoint( $prefix, 3, save_optimizer_states => 1 );

    my ( $symbol, $arguments, $auxiliary ) = mx->model->load_checkpoint( $prefix, 3 );
    my $resumed = prepare( $symbol, $on_kvstore, arg_params => $arguments, aux_params => $auxiliary );
    $resumed->load_optimizer_states("$prefix-0003.states");
    train( $resumed, 3 );

    my $updater = $on_kvstore ? $unbroken->kvstore->updater : $unbroken->updater;
    say "update_on_kvstore $on_kvstore";
    say '  rows per device: ', join q{ }, map { $_->outputs->[0]->len } @{ $unbroken->executors };
    say '  optimizer states: ', scalar keys %{ $updater->states };
    say "  $_ ", distance( $_, $untrained, $unbroken ) ? 'moved' : 'stayed' for qw(frozen_weight head_weight);
    say '  resumed run differs by ', max map { distance( $_, $unbroken, $resumed ) } qw(head_weight head_bias);
}
