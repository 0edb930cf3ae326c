package Driver::Wire;

use v5.26;
use warnings;

# Between the protocol's values and Perl's, with the table of objects.

use B            ();
use JSON::PP     ();
use List::Util   qw(pairs);
use Scalar::Util qw(blessed refaddr reftype);

use AI::MXLoom ();
use Driver::Idioms;

sub new {
    my ( $class, $make_callback ) = @_;
    return bless { make_callback => $make_callback, objects => {}, numbers => {}, count => 0 }, $class;
}

sub drop {
    my ( $self, $number ) = @_;
    delete $self->{numbers}{ refaddr $self->_find($number) };
    delete $self->{objects}{$number};
    return;
}

sub decode {
    my ( $self, $wire ) = @_;
    return !!$wire                                   if JSON::PP::is_bool($wire);
    return $wire                                     if !ref $wire;
    return [ map { $self->decode($_) } @{$wire} ]    if ref $wire eq 'ARRAY';
    return $self->_find( $wire->{object} )           if exists $wire->{object};
    return scalar unpack 'd>', pack 'H*', $wire->{float} if exists $wire->{float};
    return $wire->{time} / 1e6                       if exists $wire->{time};
    return pack 'H*', $wire->{bytes}                 if exists $wire->{bytes};
    return $self->{make_callback}->( $wire->{callback} ) if exists $wire->{callback};
    return AI::MXLoom::PackedArray->new( @{$wire}{qw(array shape)}, pack 'H*', $wire->{data} )
      if exists $wire->{array};
    tie my %map, 'AI::MXLoom::OrderedHash', map { $self->decode($_) } map { @{$_} } @{ $wire->{map} };
    return \%map;
}

sub encode {
    my ( $self, $value ) = @_;
    return _scalar($value) if !ref $value;
    if ( blessed $value && $value->isa('AI::MXLoom::PackedArray') ) {
        return { array => $value->dtype, shape => $value->shape, data => unpack 'H*', $value->bytes };
    }
    return [ map { $self->encode($_) } @{$value} ] if reftype $value eq 'ARRAY';
    return { map => [ map { $self->encode( [ @{$_} ] ) } pairs %{$value} ] } if ref $value eq 'HASH';
    my $number = $self->{numbers}{ refaddr $value } //= ++$self->{count};
    $self->{objects}{$number} = $value;
    return { object => 0 + $number };
}

sub _scalar {
    my ($value) = @_;
    return $value ? JSON::PP::true : JSON::PP::false if AI::MXLoom::Internal::Native::scalar_kind($value) eq 'bool';
    my $flags = B::svref_2object( \$value )->FLAGS;
    return { bytes => unpack 'H*', $value } if $flags & B::SVf_POK && Driver::Idioms::is_bytes($value);
    return $value if $flags & ( B::SVf_POK | B::SVf_IOK ) || !defined $value;
    return { float => unpack 'H*', pack 'd>', $value };
}

sub _find {
    my ( $self, $number ) = @_;
    return $self->{objects}{$number} // die "there is no object $number\n";
}

1;
