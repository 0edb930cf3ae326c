# host.pl SCENARIO COUNT: what test_hosts.py asks of each language, which says what it means.
use v5.26;
use warnings;
use Config;
use POSIX ();
use if $Config{useithreads}, 'threads';
use if $Config{useithreads}, 'Thread::Semaphore';
use AI::MXLoom qw(mx);

use constant WORKERS => 8;

package Steady {
    use parent -norequire, 'AI::MXLoom::LRScheduler';

    sub new {
        my $self = shift->SUPER::new;
        $self->{held} = AI::MXLoom->nd->full( 1, 0.01 );
        return $self;
    }
    sub rate { return $_[0]{held}->asscalar }
}

sub learner {
    my ($start) = @_;
    my $weight = mx->gluon->Parameter( 'weight', shape => [ 32, 32 ] );
    $weight->initialize( mx->init->Constant($start) );
    my $trainer = mx->gluon->Trainer( [$weight], mx->optimizer->Adam( lr_scheduler => Steady->new ) );
    return sub {
        my $loss = mx->autograd->record(
            sub {
                mx->autograd->is_recording or die 'not recording';
                mx->nd->dot( $weight->data, $weight->data )->tanh;
            }
        );
        die 'recording' if mx->autograd->is_recording;
        $loss->backward;
        $trainer->step(1);
        return $weight->data;
    };
}

sub new_store {
    my ($updater) = @_;
    my $store = mx->kv->create;
    $store->init( 0, mx->nd->zeros(1) );
    $store->set_updater($updater);
    return $store;
}

sub push_one { return $_[0]->push( 0, mx->nd->ones(1) ) }

sub use_callbacks {
    my $held = mx->nd->ones(1000);
    push_one( new_store( sub { $held->size } ) );
    return learner(1)->();
}

sub settled_handles {
    mx->base->live_handles for 1 .. 4;
    return mx->base->live_handles;
}

sub train {
    my ($count) = @_;
    my $step = learner(0.01);
    for my $number ( 1 .. $count ) {
        $step->();
        use_callbacks() if $number % 20 == 0;
        next            if $number % ( $count / 10 );
        open my $file, '<', '/proc/self/statm' or die $!;
        say 'pages ', ( split q{ }, readline $file )[1];
    }
    return;
}

sub steps {
    say 'handles ', settled_handles();
    train(@_);
    say 'handles ', settled_handles();
    return;
}

sub work {
    my ( $number, $count ) = @_;
    my ( $step,   $x )     = ( learner( $number / 100 ), mx->sym->var('x') );
    my ( $graph,  $total ) = ( mx->sym->dot( $x, $x ), 0 );
    $total += $graph->bind( mx->cpu, [ $step->() ] )->forward->[0]->sum->asscalar for 1 .. $count;
    return $total;
}

sub need_threads { $Config{useithreads} or say 'skipped this Perl has no threads' and exit; return }

# Perl's threads share no objects, so there is no store to push to.
sub threads {
    my ($count) = @_;
    need_threads();
    my @threads = map { scalar 'threads'->create( \&work, $_, $count ) } 1 .. WORKERS;
    say join q{ }, 'together', map { $_->join } @threads;
    say join q{ }, 'alone',    map { work( $_, $count ) } 1 .. WORKERS;
    return;
}

sub interrupt {
    my ($count) = @_;
    my $net     = mx->sym->FullyConnected( mx->sym->var('data'), num_hidden => 2 );
    my $model   = mx->mod->Module( mx->sym->SoftmaxOutput( $net, name => 'softmax' ) );
    my ( $short, $long ) = map { mx->io->NDArrayIter( mx->nd->ones( [ $_, 1 ] ), mx->nd->ones($_) ) } 9, 4_000_000;
    $model->fit( $short, num_epoch => 1 );
    local $SIG{__WARN__} = sub { };
    local $SIG{INT} = $count > 1 ? sub { die "interrupted\n" } : 'DEFAULT';
    for my $number ( 0 .. $count - 1 ) {
        eval { say 'ready'; $number % 2 ? $model->score( $long, 'acc' ) : $model->fit( $long, num_epoch => 1 ); 1 }
          or print $@;
    }
    say 'accuracy ', $model->score( $short, 'acc' )->{accuracy};
    return;
}

sub compute {
    for my $dtype (qw(float32 float64)) {
        my $x = mx->nd->ones( [ 300, 300 ], dtype => $dtype );
        mx->nd->dot( $x, $x );
    }
    return;
}

sub keep_busy {
    my ($started) = @_;
    my $store = new_store( \&compute );
    while (1) { push_one($store); $started->up }
    return;
}

sub leave {
    my ($busy) = @_;
    if ($busy) {
        need_threads();
        my $started = Thread::Semaphore->new(0);
        'threads'->create( \&keep_busy, $started )->detach for 1 .. $busy;
        $started->down( 3 * $busy );
    }
    my $step = learner(0.01);
    $step->();
    return $step;
}

sub forks {
    my ($count) = @_;
    my $step = leave( $Config{useithreads} ? 3 : 0 );
    for ( 1 .. $count ) {
        my $child = fork // die $!;
        if ( !$child ) {
            compute();
            say 'child ', $step->()->sum->asscalar;
            POSIX::_exit(0);
        }
        waitpid $child, 0;
        say "status $?";
        say 'parent ', $step->()->sum->asscalar;
    }
    return;
}

sub leave_from_callback {
    my ($status) = @_;
    leave(0);
    return push_one( new_store( sub { push_one( new_store( sub { exit $status } ) ) } ) );
}

sub recurse {
    no warnings 'recursion';
    my $store;
    $store = new_store( sub { push_one($store) } );
    eval { push_one($store); 1 } or say 'refused ', $@->message =~ s/\n.*//sr;
    say 'sum ', mx->nd->ones(3)->sum->asscalar;
    return;
}

STDOUT->autoflush;
mx->set_logger( sub { } );
our $kept = main->can( $ARGV[0] )->( $ARGV[1] );
