package AI::MXLoom::Idioms::Module;

use v5.26;
use warnings;

sub load_checkpoint { my ( undef, @arguments ) = @_; return AI::MXLoom->model->load_checkpoint(@arguments) }

sub _p          { my ($self) = @_; return $self }
sub _arg_params { my ($self) = @_; return $self->get_params->arg_params }
sub _aux_params { my ($self) = @_; return $self->get_params->aux_params }

# In AI::MXNet, `mx->mod` is the class itself.
*AI::MXLoom::Namespace::Module::load_checkpoint = \&load_checkpoint;
sub AI::MXLoom::Namespace::Module::load { my ( undef, @arguments ) = @_; return AI::MXLoom::Module->load(@arguments) }

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Module - reading a checkpoint through the class or its namespace

=head1 METHODS

=head2 load_checkpoint

The same as C<< mx->model->load_checkpoint >>. C<< mx->mod >> has this method too, and C<load>.

=cut
