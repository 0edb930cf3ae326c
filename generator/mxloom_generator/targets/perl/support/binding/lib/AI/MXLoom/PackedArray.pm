package AI::MXLoom::PackedArray;

use v5.26;
use warnings;

use List::Util   qw(all any first product);
use Scalar::Util qw(blessed looks_like_number);

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Half;
use AI::MXLoom::Internal::Native;
use AI::MXLoom::Internal::PDL;

# PDL's operators leave it to an operand that overloads them.
sub _with_pdl {
    my ($method) = @_;
    return sub {
        my ( $self, $other, $swapped ) = @_;
        my $pdl = $self->aspdl;
        return $pdl->$method( PDL->topdl( ref $other eq ref $self ? $other->aspdl : $other ), $swapped ? 1 : 0 );
    };
}

use overload
  '@{}'    => sub { $_[0]->aslist },
  '+'      => _with_pdl('plus'),
  '-'      => _with_pdl('minus'),
  '*'      => _with_pdl('mult'),
  '/'      => _with_pdl('divide'),
  '=='     => _with_pdl('eq'),
  '!='     => _with_pdl('ne'),
  fallback => 1;

use constant MAX_RANK => 32;

# In the ABI's order.
my @DTYPES    = qw(float32 float64 float16 uint8 int32 int8 int64 bool);
my @TEMPLATES = qw(f       d       S       C     l     c    q     C);

sub new {
    my ( $class, $dtype, $shape, $bytes ) = @_;
    my $type = first { $DTYPES[$_] eq ( $dtype // q{} ) } keys @DTYPES;
    _refuse( value => "the element type must be one of @DTYPES" ) if !defined $type;
    _refuse( type => 'the shape must be a reference to an array of lengths' )
      if ref $shape ne 'ARRAY' || !all { defined && /\A[0-9]+\z/ } @{$shape};
    _refuse( type => 'the elements must be a string of bytes' )
      if !defined $bytes || ref $bytes || !utf8::downgrade( $bytes, 1 );
    my $size = product( @{$shape}, length pack $TEMPLATES[$type], 0 );
    _refuse( value => "$dtype elements of shape (@{$shape}) take $size bytes, not " . length $bytes )
      if length $bytes != $size;
    return bless { type => $type, shape => [ @{$shape} ], bytes => \$bytes }, $class;
}

sub dtype { my ($self) = @_; return $DTYPES[ $self->{type} ] }
sub shape { my ($self) = @_; return [ @{ $self->{shape} } ] }
sub bytes { my ($self) = @_; return ${ $self->{bytes} } }

sub elements {
    my ($self) = @_;
    my @elements = unpack "$TEMPLATES[ $self->{type} ]*", ${ $self->{bytes} };
    return $self->dtype eq 'float16' ? [ map { AI::MXLoom::Internal::Half::value($_) } @elements ] : \@elements;
}

sub aslist {
    my ($self) = @_;
    my @shape  = @{ $self->{shape} };
    my $items  = $self->elements;
    while ( @shape > 1 ) {
        my $length = pop @shape;
        $items = [ map { [ splice @{$items}, 0, $length ] } 1 .. product(@shape) ];
    }
    return $items;
}

sub aspdl {
    my ($self) = @_;

    # PDL writes into the string, so it must not share this array's memory.
    my $copy = q{};
    $copy .= ${ $self->{bytes} };
    return ( bless { %{$self}, bytes => \$copy }, ref $self )->_into_pdl;
}

# Moves the memory, which leaves this array empty.
sub _into_pdl {
    my ($self) = @_;
    return AI::MXLoom::Internal::PDL::make( $self->dtype, $self->{shape}, $self->{bytes} )
      // AI::MXLoom::Internal::PDL::make( 'float32', $self->{shape}, \pack 'f*', @{ $self->elements } );
}

sub _parts { my ($self) = @_; return @{$self}{qw(type shape bytes)} }

sub _from_any {
    my ( $class, $value ) = @_;
    return $class->_from_rows($value) if !blessed $value;
    return $value                     if $value->isa(__PACKAGE__);
    my ( $dtype, $shape, $bytes ) = AI::MXLoom::Internal::PDL::take_apart($value);
    my $type = first { $DTYPES[$_] eq $dtype } keys @DTYPES;
    return bless { type => $type, shape => $shape, bytes => $bytes }, $class;
}

sub _from_rows {
    my ( $class, $rows ) = @_;
    my ( $items, $corner, @shape ) = ( [$rows], $rows );

    # The shape comes first, as flattening rows that contain themselves would fill the memory.
    while ( ref $corner eq 'ARRAY' ) {
        _refuse( value => 'an array is nested too deeply, or contains itself' ) if @shape == MAX_RANK;
        push @shape, scalar @{$corner};
        $corner = $corner->[0];
    }
    for my $length (@shape) {
        _refuse( value => 'expected rows of equal length' )
          if !all { ref eq 'ARRAY' && @{$_} == $length } @{$items};
        $items = [ map { @{$_} } @{$items} ];
    }
    my $dtype = @{$items} ? 'int64' : 'float64';
    for my $item ( @{$items} ) {
        _refuse( value => 'expected rows of equal length' ) if ref $item eq 'ARRAY';
        $item = 0 if !$item && AI::MXLoom::Internal::Native::scalar_kind($item) eq 'bool';
        _refuse( type => 'expected an array of numbers, but it holds ' . ( ref $item || $item // 'undef' ) )
          if ref $item || !looks_like_number($item);

        # Integers stay exact beyond 2**53.
        $dtype = 'float64' if $dtype eq 'int64' && !_is_int64($item);
    }
    $dtype = 'int64' if $dtype eq 'float64' && _only_int64_is_exact($items);
    return $class->new( $dtype, \@shape, pack $dtype eq 'int64' ? 'q*' : 'd*', @{$items} );
}

sub _is_int64 {
    my ($item) = @_;
    return if AI::MXLoom::Internal::Native::scalar_kind($item) eq 'float';
    return $item =~ /\A-?[0-9]+\z/ && unpack( 'q', pack 'q', $item ) eq $item;
}

sub _only_int64_is_exact {
    my ($items) = @_;
    return ( any { abs() >= 2**53 && _is_int64($_) } @{$items} ) && all { _is_int64($_) || $_ == int() && abs() <= 2**53 } @{$items};
}

sub _refuse { return AI::MXLoom::Error->throw(@_) }

1;

__END__

=head1 NAME

AI::MXLoom::PackedArray - numbers in a packed string, with their type and shape

=head1 SYNOPSIS

    my $packed = AI::MXLoom::PackedArray->new( 'int32', [ 2, 2 ], pack 'l*', 1 .. 4 );
    my $corner = $packed->[1][1];

=head1 DESCRIPTION

This is how array data comes back to Perl. Where AI::MXLoom takes array data, it takes one of these,
nested array references or a PDL. Used as an array reference it gives L</aslist>, which unpacks it anew
each time. In C<+ - * / == !=> it stands for its PDL.

=head1 METHODS

=head2 new

    AI::MXLoom::PackedArray->new( $dtype, $shape, $bytes )

The elements are in row-major order and in the machine's byte order. The type is C<float32>, C<float64>,
C<float16>, C<uint8>, C<int32>, C<int8>, C<int64> or C<bool>.

=head2 dtype, shape, bytes

The three parts.

=head2 elements

A reference to a flat array of the elements.

=head2 aslist

The elements as nested array references.

=head2 aspdl

A PDL of the same bytes, and so with the dimensions reversed. C<bool> becomes C<byte>, and a type that the
installed PDL lacks, such as C<float16>, becomes C<float>.

=cut
