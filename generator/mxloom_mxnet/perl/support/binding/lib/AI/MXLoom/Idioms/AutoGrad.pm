package AI::MXLoom::Idioms::AutoGrad;

use v5.26;
use warnings;

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Call;

my $AUTOGRAD = 'AI::MXLoom::AutoGrad';

sub AI::MXLoom::AutoGrad::get_symbol       { return AI::MXLoom::Internal::Call::function( 'autograd.recorded_graph', @_ ) }
sub AI::MXLoom::AutoGrad::compute_gradient { my ( undef, $outputs ) = @_; return $AUTOGRAD->backward($outputs) }

sub AI::MXLoom::AutoGrad::grad_and_loss {
    my ( undef, $function, $positions ) = @_;
    return sub {
        my @arguments = @_;
        my @variables = defined $positions ? @arguments[ ref $positions ? @{$positions} : $positions ] : @arguments;
        ref or AI::MXLoom::Error->throw( type => 'grad_and_loss: only an array has a gradient' ) for @variables;
        my @gradients = map { $_->zeros_like } @variables;
        $AUTOGRAD->mark_variables( \@variables, \@gradients );
        my $outputs = $AUTOGRAD->record( sub { $function->(@arguments) } );
        $AUTOGRAD->backward($outputs);
        return ( \@gradients, $outputs );
    };
}

sub _switch {
    my ( $records, $trains ) = @_;
    my $enter = $records ? 'record' : 'pause';
    $AI::MXLoom::Internal::Call::SCOPE = $AUTOGRAD->$enter( sub { $AI::MXLoom::Internal::Call::SCOPE }, train_mode => $trains ? 1 : 0 );
    return;
}

sub AI::MXLoom::AutoGrad::set_is_recording {
    my ( undef, $records ) = @_;
    my $before = $AUTOGRAD->is_recording;
    _switch( $records, $AUTOGRAD->is_training );
    return $before;
}

sub AI::MXLoom::AutoGrad::set_is_training {
    my ( undef, $trains ) = @_;
    my $before = $AUTOGRAD->is_training;
    _switch( $AUTOGRAD->is_recording, $trains );
    return $before;
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::AutoGrad - further functions of C<< mx->autograd >>

=head1 FUNCTIONS

=head2 grad_and_loss

    my ( $gradients, $loss ) = mx->autograd->grad_and_loss( $function, $positions )->(@arguments);

Code that calls the function, and also gives the gradients of the arguments at these positions, by default all.

=head2 compute_gradient

The same as C<backward>.

=head2 get_symbol

The graph that was recorded for an array.

=head2 set_is_recording, set_is_training

Each sets its flag until the end of the enclosing scope, and returns what it was.

=cut
