package AI::MXLoom::OrderedHash;

use v5.26;
use warnings;

use List::Util qw(pairs);

sub TIEHASH {
    my ( $class, @pairs ) = @_;
    my $self = bless { keys => [], values => {} }, $class;
    $self->STORE( @{$_} ) for pairs @pairs;
    return $self;
}

sub STORE {
    my ( $self, $key, $value ) = @_;
    my $as_given = $key;
    push @{ $self->{keys} }, $as_given if !exists $self->{values}{$key};
    return $self->{values}{$key} = $value;
}

sub DELETE {
    my ( $self, $key ) = @_;
    my $keys = $self->{keys};
    my ($position) = grep { ( my $copy = $keys->[$_] ) eq $key } keys @{$keys};
    return if !defined $position;
    splice @{$keys}, $position, 1;

    # As with a plain hash, `each` may delete the key that it has just given.
    $self->{next}-- if $position < ( $self->{next} // 0 );
    return delete $self->{values}{$key};
}

sub FETCH    { my ( $self, $key ) = @_; return $self->{values}{$key} }
sub EXISTS   { my ( $self, $key ) = @_; return exists $self->{values}{$key} }
sub CLEAR    { my ($self) = @_; %{$self} = ( keys => [], values => {} ); return }
sub SCALAR   { my ($self) = @_; return scalar @{ $self->{keys} } }
sub FIRSTKEY { my ($self) = @_; $self->{next} = 0; return $self->NEXTKEY }
sub NEXTKEY  { my ($self) = @_; return $self->{keys}[ $self->{next}++ ] }

1;

__END__

=head1 NAME

AI::MXLoom::OrderedHash - a hash that remembers the order and the kind of its keys

=head1 SYNOPSIS

    tie my %rates, 'AI::MXLoom::OrderedHash', '12' => 0.5, bias => 2;

=head1 DESCRIPTION

The hashes that AI::MXLoom returns are tied to this class. It takes plain hashes too, in the order of
their sorted keys, and where a key may be an integer it reads C<12> as one; in a table of
multipliers or names, it stands for C<'12'> too. Tie a hash to choose the order,
or to keep C<'12'> a string.

=cut
