package AI::MXLoom::Idioms::Sampler;

use v5.26;
use warnings;

use Hash::Util::FieldHash ();

Hash::Util::FieldHash::fieldhash my %waiting;

sub list {
    my ($self) = @_;
    return delete $waiting{$self} // ( _gives_batches($self) ? $self->batches : $self->indices );
}

sub _gives_batches {
    my ($self) = @_;
    return $self->isa('AI::MXLoom::Gluon::Data::BatchSampler')
      || $self->can('batches') != AI::MXLoom::Gluon::Data::Sampler->can('batches');
}

sub _next {
    my ($self) = @_;
    my $epoch = list($self);
    $waiting{$self} = $epoch if @{$epoch};
    return shift @{$epoch};
}

use overload
  '@{}'    => \&list,
  '<>'     => sub { wantarray ? @{ list( $_[0] ) } : _next( $_[0] ) },
  fallback => 1;

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Sampler - reading a sampler as from a file handle

=head1 OPERATORS

C<< <$sampler> >> gives the next position, or the next batch of them. At the end of an epoch it gives C<undef>, and
starts the next one. C<@$sampler> is the list of all that remain.

=head1 METHODS

=head2 list

C<@$sampler> as an array reference.

=cut
