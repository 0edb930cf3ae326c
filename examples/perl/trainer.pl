# Gluon's Trainer on several contexts, as a test script. It needs PDL, Mouse and Function::Parameters.
use v5.26;
use warnings;

use File::Temp   qw(tempdir);
use Scalar::Util qw(refaddr);
use Test::More;

use AI::MXLoom            qw(mx);
use AI::MXLoom::Gluon     qw(gluon);
use AI::MXLoom::Gluon::NN qw(nn);
use AI::MXLoom::TestUtils qw(almost_equal dies_ok);
use AI::MXLoom::Base;

package Lookup {
    use AI::MXLoom::Gluon::Mouse;
    use AI::MXLoom::Function::Parameters;
    use AI::MXLoom            qw(mx);
    use AI::MXLoom::Gluon::NN qw(nn);

    extends 'AI::MXLoom::Gluon::Block';

    method BUILD(@) {
        $self->name_scope(
            sub {
                my %sparse = ( stype => 'row_sparse', grad_stype => 'row_sparse' );
                $self->table( $self->params->get( 'table', shape => [ 4, 3 ], %sparse ) );
                $self->head( nn->Dense(2) );
            }
        );
    }

    method forward($ids) {
        my $vectors = mx->nd->Embedding(
            data        => $ids,
            weight      => $self->table->row_sparse_data($ids),
            input_dim   => 4,
            output_dim  => 3,
            sparse_grad => 1,
        );
        return $self->head->($vectors);
    }
}

my $folder = tempdir( CLEANUP => 1 );
my @pair   = ( mx->cpu(0), mx->cpu(1) );

sub zero_parameter {
    my $parameter = gluon->Parameter( 'x', shape => [10] );
    $parameter->initialize( init => 'zeros', ctx => \@pair );
    return $parameter;
}

# Runs backward on each copy, from the loss that the code makes of the copy and its number.
sub backward_on_copies {
    my ( $parameter, $loss ) = @_;
    mx->autograd->record( sub { $loss->( reverse @{$_} )->backward for enumerate( $parameter->list_data ) } );
    return;
}

sub holds {
    my ( $parameter, $value ) = @_;
    return almost_equal( $parameter->data( mx->cpu(1) )->aspdl, $value );
}

subtest 'updates on the kvstore' => sub {
    my $x       = zero_parameter();
    my $trainer = gluon->Trainer( [$x], 'sgd', { learning_rate => 1, momentum => 0.5 } );
    backward_on_copies( $x, sub { $_[0] + 1 } );
    $trainer->step(1);
    ok( ( $x->data( mx->cpu(1) )->aspdl == -2 )->all, 'one step gives -2' );

    $x->lr_mult(0.5);
    backward_on_copies( $x, sub { $_[0] + 1 } );
    $trainer->step(1);
    ok holds( $x, -4 ), 'a second at half the rate gives -4';

    my $momentum = $trainer->kvstore->_updater->states->{0}->aspdl;
    $trainer->save_states("$folder/states");
    $trainer->load_states("$folder/states");
    my $updater = $trainer->kvstore->_updater;
    ok almost_equal( $updater->states->{0}->aspdl, $momentum ), 'the states survive a save and a load';
    is refaddr( $trainer->_optimizer ), refaddr( $updater->optimizer ), 'there is still one optimizer';

    ok $trainer->update_on_kvstore, 'the kvstore does the updates';
    dies_ok( sub { $trainer->update(1) },      'so update is refused' );
    dies_ok( sub { $trainer->allreduce_grads }, 'and so is allreduce_grads' );
};

subtest 'updates on each device' => sub {
    my $x       = zero_parameter();
    my $trainer = gluon->Trainer( [$x], 'sgd', { learning_rate => 1, momentum => 0.5 }, update_on_kvstore => 0 );
    backward_on_copies( $x, sub { $_[1] * $_[0] } );
    ok $x->grad( $pair[0] ) != $x->grad( $pair[1] ), 'the gradients differ';
    $trainer->allreduce_grads;
    ok $x->grad( $pair[0] ) == $x->grad( $pair[1] ), 'until they are summed';
    $trainer->update(1);
    ok holds( $x, -1 ), 'the update gives -1';
    is scalar @{ $trainer->_updaters }, 2, 'each device has an updater';
};

subtest 'a sparse parameter has one trainer' => sub {
    my $x = gluon->Parameter( 'x', shape => [ 10, 1 ], stype => 'row_sparse' );
    $x->initialize( init => 'zeros', ctx => \@pair );
    my $trainer = gluon->Trainer( [$x], 'sgd', { learning_rate => 0.1 } );
    dies_ok( sub { gluon->Trainer( [$x], 'sgd' ) }, 'a second is refused' );
    $x->_set_trainer(undef);
    is $x->_trainer, undef, 'the trainer can be unset';
    $x->_set_trainer($trainer);
    is refaddr( $x->_trainer ), refaddr($trainer), 'and set again';

    my $rows = mx->nd->arange( start => 0, stop => 10, ctx => mx->cpu(0) );
    mx->autograd->record( sub { ( $_ * 1 )->backward for @{ $x->list_row_sparse_data($rows) } } );
    $trainer->step(1);
    $trainer->save_states("$folder/sparse");
    $trainer->load_states("$folder/sparse");
    $x->lr_mult(2);
    ok almost_equal( $trainer->kvstore->_updater->optimizer->_get_lr(0), 0.2 ), 'lr_mult still counts';
};

for my $contexts ( [ mx->cpu(1), mx->cpu(2) ], [ mx->cpu(1) ] ) {
    subtest "a block of our own on @{$contexts}" => sub {
        my $net = Lookup->new( prefix => 'net_' );
        $net->initialize( mx->init->One, ctx => $contexts );
        my $trainer = gluon->Trainer( $net->collect_params, 'sgd', { learning_rate => 1 } );
        my $parts   = gluon->utils->split_and_load( mx->nd->array( [ [ 0, 2 ], [ 1, 2 ] ] ), ctx_list => $contexts );
        mx->autograd->record( sub { $net->($_)->backward for @{$parts} } );
        $trainer->step(1);
        is_deeply $trainer->_params_to_init, [], 'nothing waits for initialization';

        my $table = $net->table->row_sparse_data( mx->nd->arange( start => 0, stop => 4, ctx => mx->cpu(1) ) )->aspdl;
        for ( enumerate( [ -1, -1, -3, 1 ] ) ) {
            my ( $row, $value ) = @{$_};
            ok almost_equal( $table->at($row), ones(3) * $value ), "row $row holds $value";
        }
    };
}

for my $kvstore (qw(local device)) {
    subtest "loading parameters resets the $kvstore kvstore" => sub {
        my $params = gluon->ParameterDict;
        my $x      = $params->get( 'x', shape => [10] );
        $params->initialize( init => 'zeros', ctx => \@pair );
        my $trainer = gluon->Trainer( $params, 'sgd', { learning_rate => 0.1 }, kvstore => $kvstore );
        $params->save("$folder/zeros.params");
        backward_on_copies( $x, sub { $_[0] + 1 } );
        $trainer->step(1);
        is $trainer->kvstore->type, $kvstore, 'the first step makes the kvstore';

        $params->load("$folder/zeros.params");
        ok !defined $trainer->kvstore && !$trainer->_kv_initialized, 'the load unsets it';
        backward_on_copies( $x, sub { $_[0] + 1 } );
        $trainer->step(1);
        ok holds( $x, -0.2 ), 'the next step starts from zero';
    };
}

done_testing;
