package AI::MXLoom::Idioms::Layers;

use v5.26;
use warnings;

use overload '@{}' => sub { $_[0]->layers }, fallback => 1;

sub slice {
    my ( $self, $positions ) = @_;
    my $part = $self->isa('AI::MXLoom::Gluon::HybridBlock') ? AI::MXLoom::Gluon::NN::HybridSequential->new : AI::MXLoom::Gluon::NN::Sequential->new;
    $part->add( @{ $self->layers }[ @{$positions} ] );
    return $part;
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Layers - a stack of layers as an array reference

=head1 OPERATORS

C<@$net> is the list of layers, and C<< $net->[0] >> the first.

=head1 METHODS

=head2 slice

    $net->slice( [ 0 .. 2 ] )

A stack of the layers at these positions, which it shares.

=cut
