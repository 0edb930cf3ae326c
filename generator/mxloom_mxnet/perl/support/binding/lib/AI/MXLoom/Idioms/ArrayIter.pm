package AI::MXLoom::Idioms::ArrayIter;

use v5.26;
use warnings;

use List::Util qw(pairs);

use AI::MXLoom::Internal::Call;

sub _pairs {
    my ( $key, $self ) = @_;
    return [ map { [ @{$_} ] } pairs %{ AI::MXLoom::Internal::Call::method( $key, $self ) } ];
}

sub data  { my ($self) = @_; return _pairs( 'NDArrayIter.named_data',  $self ) }
sub label { my ($self) = @_; return _pairs( 'NDArrayIter.named_label', $self ) }

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::ArrayIter - the arrays that an iterator reads

=head1 METHODS

=head2 data, label

A reference to an array of C<[ $name, $array ]>.

=cut
