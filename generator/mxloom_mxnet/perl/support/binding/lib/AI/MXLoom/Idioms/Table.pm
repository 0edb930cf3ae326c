package AI::MXLoom::Idioms::Table;

use v5.26;
use warnings;

sub keys   { my ($self) = @_; return CORE::keys %{$self} }
sub values { my ($self) = @_; return CORE::values %{$self} }
sub exists { my ( $self, $key ) = @_; return CORE::exists $self->{$key} }
sub get     { my ( $self, $key ) = @_; return $self->{$key} }
sub as_list { my ($self) = @_; return %{$self} }

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Table - a hash reference that is read as a Hash::Ordered is

=head1 DESCRIPTION

A block's C<_children> and a ParameterDict's C<params> give one. It has C<keys>, C<values>, C<exists>, C<get> and
C<as_list>.

=cut
