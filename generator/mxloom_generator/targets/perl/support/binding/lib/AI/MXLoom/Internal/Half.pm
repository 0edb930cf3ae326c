package AI::MXLoom::Internal::Half;

use v5.26;
use warnings;

# `pack` has no format for IEEE half precision.

use constant INFINITY => 9**9**9;

sub value {
    my ($bits) = @_;
    my ( $exponent, $fraction ) = ( $bits >> 10 & 0x1f, $bits & 0x3ff );
    my $magnitude =
        $exponent == 0x1f ? ( $fraction ? INFINITY - INFINITY : INFINITY )
      : $exponent         ? ( 1024 + $fraction ) * 2**( $exponent - 25 )
      :                     $fraction * 2**-24;
    return $bits & 0x8000 ? ( $magnitude ? -$magnitude : -0.0 ) : $magnitude;
}

1;
