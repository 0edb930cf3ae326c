package AI::MXLoom::Internal::ListView;

use v5.26;
use warnings;

# The tied array that a property returns. A change is written through if the property is live, and
# otherwise dies. Reads see a snapshot from when it was read or last changed.

use Scalar::Util qw(refaddr);

use AI::MXLoom::Error;

sub of {
    my ( $class, $items, $key, $owner ) = @_;
    tie my @view, $class, { items => $items, key => $key, owner => $owner };
    return \@view;
}

sub _change {
    my ( $self, $edit )  = @_;
    my ( $key,  $owner ) = @{$self}{qw(key owner)};
    return $edit->( $self->{items} )                                                        if !$key;
    AI::MXLoom::Error->throw( type => "$key is read-only; copy it to change it" ) if !$owner;
    my $items   = AI::MXLoom::Internal::Call::method( $key, $owner ) // [];
    my @results = $edit->($items);
    AI::MXLoom::Internal::Call::method( "$key=", $owner, value => $items );
    $self->{items} = $items;
    return wantarray ? @results : $results[-1];
}

sub STORE {
    my ( $self, $index, $value ) = @_;

    # `$view->[0] += $x` changes an array in place, and then stores that same array.
    return if !$self->{owner} && ref $value && refaddr $value == ( refaddr $self->{items}[$index] // 0 );
    return $self->_change( sub { $_[0][$index] = $value } );
}

sub SPLICE {
    my ( $self, $offset, $length, @items ) = @_;
    return $self->_change( sub { splice @{ $_[0] }, $offset // 0, $length // scalar @{ $_[0] }, @items } );
}

sub TIEARRAY  { my ( $class, $self ) = @_; return bless $self, $class }
sub FETCH     { my ( $self, $index ) = @_; return $self->{items}[$index] }
sub EXISTS    { my ( $self, $index ) = @_; return exists $self->{items}[$index] }
sub FETCHSIZE { my ($self) = @_; return scalar @{ $self->{items} } }
sub EXTEND    { return }

sub STORESIZE { my ( $self, $size )  = @_; return $self->_change( sub { $#{ $_[0] } = $size - 1 } ) }
sub DELETE    { my ( $self, $index ) = @_; return $self->_change( sub { delete $_[0][$index] } ) }
sub PUSH      { my ( $self, @items ) = @_; return $self->_change( sub { push @{ $_[0] }, @items } ) }
sub UNSHIFT   { my ( $self, @items ) = @_; return $self->_change( sub { unshift @{ $_[0] }, @items } ) }
sub POP       { my ($self) = @_; return $self->_change( sub { pop @{ $_[0] } } ) }
sub SHIFT     { my ($self) = @_; return $self->_change( sub { shift @{ $_[0] } } ) }
sub CLEAR     { my ($self) = @_; return $self->STORESIZE(0) }

# A copy belongs to no object.
sub STORABLE_freeze { my ($self) = @_; return ( q{}, $self->{items} ) }
sub STORABLE_thaw   { my ( $self, undef, undef, $items ) = @_; $self->{items} = $items; return }

1;
