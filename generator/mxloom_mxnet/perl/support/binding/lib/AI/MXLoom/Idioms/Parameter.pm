package AI::MXLoom::Idioms::Parameter;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;

sub _data {
    my ($self) = @_;
    my $is_ready = AI::MXLoom::Internal::Call::method( 'Parameter.initialization_state', $self ) eq 'done';
    return $is_ready ? AI::MXLoom::Internal::Call::method( 'Parameter.copies', $self ) : undef;
}

sub _grad { my ($self) = @_; return $self->_data && $self->grad_req ne 'null' ? $self->list_grad : undef }

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Parameter - a parameter's arrays as they are stored

=head1 METHODS

=head2 _data, _grad

The value or the gradient on each context, or C<undef> if there is none.

=cut
