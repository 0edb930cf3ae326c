package AI::MXLoom::Idioms::Loader;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;

sub list {
    my ($self) = @_;
    my $epoch = AI::MXLoom::Internal::Call::method( 'DataLoader.epoch', $self );
    my @batches;
    while ( my @taken = @{ scalar AI::MXLoom::Internal::Call::method( 'DataLoader.take', $self, $epoch ) } ) {
        push @batches, @taken;
    }
    return \@batches;
}

sub _fields {
    my ($self) = @_;
    my $batch = $self->next;
    return [ @{ $batch->data }, @{ $batch->label } ] if $batch;
    $self->reset;
    return;
}

use overload
  '@{}'    => \&list,
  '<>'     => sub { wantarray ? @{ list( $_[0] ) } : _fields( $_[0] ) },
  fallback => 1;

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Loader - reading a loader's batches as from a file handle

=head1 OPERATORS

C<< <$loader> >> gives the fields of the next batch as an array reference. At the end of an epoch it gives C<undef>,
and starts the next one. C<@$loader> is the list of all batches of an epoch.

=head1 METHODS

=head2 list

C<@$loader> as an array reference.

=cut
