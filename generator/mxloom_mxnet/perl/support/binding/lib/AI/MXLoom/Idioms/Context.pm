package AI::MXLoom::Idioms::Context;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Subclass;

sub new {
    my ( $class, @arguments ) = @_;
    return AI::MXLoom::Internal::Subclass::construct( $class, @arguments ? @arguments : 'cpu' );
}

sub current_ctx     { return AI::MXLoom->current_context }
sub current_context { return AI::MXLoom->current_context }
sub set_current     { my ( undef, $context ) = @_; return $AI::MXLoom::Context = $context }

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Context - the default context, as class methods

=head1 METHODS

=head2 new

Without arguments, it gives C<cpu(0)>.

=head2 current_ctx, current_context

The context that is used where none is given.

=head2 set_current

Assigns to C<$AI::MXLoom::Context>; see L<AI::MXLoom::Idioms::Variables>.

=cut
