use v5.26;
use warnings;
use Carp         qw(confess);
use Scalar::Util qw(isweak weaken);
use Storable     qw(dclone freeze nstore thaw);
use File::Temp   ();
use Test::More;

use AI::MXLoom qw(mx);
use AI::MXLoom::Gluon qw(gluon);
use AI::MXLoom::Gluon::NN qw(nn);

sub failure { my ($code) = @_; return eval { $code->(); 1 } ? 'no error' : "$@" }

package Scaled {
    use parent -norequire, 'AI::MXLoom::Gluon::Block';
    sub forward { my ( $self, $x ) = @_; return $self->{dense}->($x) * $self->{factors}[0] }
}

package Frozen {
    use parent -norequire, 'AI::MXLoom::Module';
    sub update { my ($self) = @_; $self->SUPER::update if $self->{updates}++ < 1; return }
    sub bind { my ( $self, @arguments ) = @_; $self->{bound}++; return $self->SUPER::bind(@arguments) }
}

subtest 'assignments take effect or are refused' => sub {
    my $sgd = mx->optimizer->SGD( learning_rate => 1 );
    $sgd->lr_mult->{0} = 0.25;
    is $sgd->get_lr(0), 0.25, 'a store into a live hash';
    delete $sgd->lr_mult->{0};
    is_deeply [ $sgd->get_lr(0), $sgd->get_lr('0') ], [ 1, 1 ], 'a deletion';
    like failure( sub { $sgd->{momentum} = 0.5 } ), qr/key 'momentum' would not change/, 'a store in place of an accessor';
    like failure( sub { mx->optimizer->create('adam')->{epsilon} += 1 } ), qr/'epsilon'/, 'on an object from a function';
    $sgd->{note} = 1;
    is $sgd->{note}, 1, 'other keys are free';

    my $metric = mx->metric->Accuracy( output_names => [qw(a b c)] );
    my $names  = $metric->output_names;
    is join( q{}, splice( @{$names}, 1, 1, qw(x y) ), shift @{$names}, pop @{$names} ), 'bac', 'the results of changes';
    unshift @{$names}, 'z';
    is "@{ $metric->output_names }", 'z x y', 'changes to a live array';

    my $executor = ( mx->sym->Variable('x') * 2 )->simple_bind( ctx => mx->cpu, shapes => { x => [1] } );
    $executor->arg_dict->{x} += 3;
    $_ *= 2 for @{ $executor->arg_arrays };
    is $executor->forward->[0]->asscalar, 12, 'arrays in a read-only view change in place';
    like failure( sub { $executor->arg_dict->{x} = mx->nd->ones( [1] ) } ), qr/read-only/, 'a store';
    like failure( sub { shift @{ $executor->outputs } } ), qr/read-only/, 'a shift';
    my $copy = dclone( $executor->arg_dict );
    $copy->{y} = 1;
    is join( q{}, keys %{$copy} ), 'xy', 'the clone of a view is free';
};

subtest 'fit calls overrides, and they their base' => sub {
    my $line   = mx->sym->FullyConnected( mx->sym->Variable('data'), num_hidden => 1, no_bias => 1, name => 'line' );
    my $module = Frozen->new( mx->sym->LinearRegressionOutput( $line, name => 'softmax' ) );
    my $data   = mx->io->NDArrayIter( data => mx->nd->ones( [ 3, 1 ] ), label => mx->nd->ones( [ 3, 1 ] ) );
    $module->fit( $data, num_epoch => 1, eval_metric => 'mse', initializer => 'zeros', optimizer_params => { learning_rate => 0.5 } );
    is_deeply [ @{$module}{qw(bound updates)}, ( $module->get_params )[0]{line_weight}->asscalar ], [ 1, 3, 0.5 ], 'one update';
};

for my $copier ( \&dclone, sub { thaw freeze $_[0] } ) {
    my $net = Scaled->new;
    @{$net}{qw(dense factors)} = ( nn->Dense( 1, in_units => 1, use_bias => 0 ), [2] );
    weaken( $net->{itself} = $net );
    $net->initialize( mx->init->Constant(3) );
    my $trainer = gluon->Trainer( $net->collect_params, 'sgd', { learning_rate => 1 } );
    my ( $other, $other_trainer ) = @{ $copier->( [ $net, $trainer ] ) };
    $net->{factors}[0] = 5;
    my $x = mx->nd->ones( [ 1, 1 ] );
    mx->autograd->record( sub { $other->($x) } )->backward;
    $other_trainer->step(1);
    is_deeply [ map { $_->($x)->asscalar } $other, $net ], [ 2, 15 ], 'a copy trains apart from its original';
    ok $other->{itself} == $other && isweak $other->{itself}, 'a weak reference stays one';
    is $copier->( [ mx->cpu(1) ] )->[0], mx->cpu(1), 'a context';
}

my $doubling = nn->Lambda( sub { $_[0] * 2 } );
is dclone($doubling)->( mx->nd->ones( [1] ) )->asscalar, 2, 'a clone shares a callback';
like failure( sub { freeze $doubling } ), qr/holds a callback/, 'which cannot be stored';
like failure( sub { dclone( mx->mod->Module( mx->sym->Variable('data'), label_names => undef ) ) } ), qr/Module can be neither/,
  'a module is refused';

my $file = File::Temp->new;
nstore [ mx->optimizer->Adam( epsilon => 0.5 ) ], "$file";
open my $child, '-|', $^X, ( map { "-I$_" } @INC ), '-MStorable=retrieve', '-e', 'print retrieve(shift)->[0]->epsilon', "$file"
  or die "cannot run Perl: $!\n";
is readline($child), 0.5, 'a stored object opens in another process';
close $child;

sub inner_frame { confess 'failed' }
sub outer_frame { return nn->Lambda( sub { inner_frame() } )->( mx->nd->ones( [1] ) ) }
like failure( \&outer_frame ), qr/inner_frame.*outer_frame/s, 'a stack trace runs through a callback';

done_testing;
