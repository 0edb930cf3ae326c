package AI::MXLoom::Internal::MapView;

use v5.26;
use warnings;

# The tied hash that a property returns. A change is written through if the property is live, and
# otherwise dies. Reads see a snapshot from when it was read, plus those changes.

use parent 'AI::MXLoom::OrderedHash';

use Scalar::Util qw(refaddr);

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Encode;
use AI::MXLoom::Internal::Signature;

sub of {
    my ( $class, $hash, $key, $owner ) = @_;
    my $self = bless tied %{$hash}, $class;
    @{$self}{qw(key owner)} = ( $key, $owner );
    return $hash;
}

sub _send {
    my ( $self, $operation, $encode ) = @_;
    my ( $key, $owner ) = @{$self}{qw(key owner)};
    return if !$key;
    AI::MXLoom::Error->throw( type => "$key is read-only; copy it to change it" ) if !$owner;
    my $type = AI::MXLoom::Internal::Signature->of($key)->{returns};
    my @nodes = ( AI::MXLoom::Internal::Encode::object($owner), $encode->( $type->{kind} eq 'optional' ? $type->{item} : $type ) );
    return AI::MXLoom::Internal::Call::request( { key => "$key$operation" }, \@nodes );
}

sub STORE {
    my ( $self, $name, $value ) = @_;

    # `$view->{w} += $x` changes an array in place, and then stores that same array.
    return if !$self->{owner} && ref $value && refaddr $value == ( refaddr $self->{values}{$name} // 0 );
    $self->_send( '+=', sub { AI::MXLoom::Internal::Encode::encode( $_[0], { $name => $value } ) } );
    return $self->SUPER::STORE( $name, $value );
}

# The object may know a key such as 12 as a number, as a string or as both.
sub DELETE {
    my ( $self, $name ) = @_;
    my $is_whole = $name =~ /\A(?:0|-?[1-9][0-9]{0,17})\z/;
    for my $form ( "$name", $is_whole ? 0 + $name : () ) {
        $self->_send( '-=', sub { AI::MXLoom::Internal::Encode::encode( $_[0]{key}, $form ) } );
    }
    return $self->SUPER::DELETE($name);
}

sub CLEAR {
    my ($self) = @_;
    $self->_send( q{=}, sub { AI::MXLoom::Internal::Encode::encode( $_[0], {} ) } );
    @{$self}{qw(keys values)} = ( [], {} );
    return;
}

# A copy belongs to no object.
sub STORABLE_freeze { my ($self) = @_; return ( q{}, @{$self}{qw(keys values)} ) }
sub STORABLE_thaw   { my ( $self, undef, undef, @parts ) = @_; @{$self}{qw(keys values)} = @parts; return }

1;
