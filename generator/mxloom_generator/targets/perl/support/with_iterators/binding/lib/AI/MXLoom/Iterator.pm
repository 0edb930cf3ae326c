package AI::MXLoom::Iterator;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;

use overload
  '<>'     => sub { wantarray ? $_[0]->all : $_[0]->next },
  fallback => 1;

$AI::MXLoom::Internal::Decode::DECODER{iterator} = sub {
    my ( $type, $source ) = @_;
    return bless { item => $type->{parts}[0], source => $source }, __PACKAGE__;
};

sub next {
    my ($self) = @_;
    return if !$self->{source};
    my $taken = AI::MXLoom::Internal::Call::request( { key => 'host:next_item' }, [ $self->{source} ] );
    return AI::MXLoom::Internal::Decode::decode( $self->{item}, $taken->[0] ) if @{$taken};
    delete $self->{source};
    return;
}

sub all {
    my ($self) = @_;
    my @items;
    while ( my ($item) = $self->next ) { push @items, $item }
    return @items;
}

1;

__END__

=head1 NAME

AI::MXLoom::Iterator - items that the library makes one at a time

=head1 SYNOPSIS

    while ( my ($item) = $iterator->next ) { ... }

=head1 METHODS

=head2 next

The next item, or an empty list at the end. So does C<< <$iterator> >> in scalar context.

=head2 all

The remaining items, as a list. So does C<< <$iterator> >> in list context.

=cut
