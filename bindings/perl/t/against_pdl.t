# Random indexing and arithmetic, in every element type, with PDL as the judge.
use v5.26;
use warnings;
use List::Util qw(all product);
use Test::More;

use AI::MXLoom qw(mx);

plan skip_all => 'PDL is not installed' if !eval { require PDL::Lite };

my $EXAMPLES = $ENV{MXLOOM_TEST_EXAMPLES} // 40;
srand 1;

# PDL has neither float16 nor bool, so a wider type holds their values.
# Its remainder rounds, unlike fmod, so real values are multiples of a power of two.
my %TYPES = (
    float16 => { pdl => 'float',    least => -8,     most => 8,     unit => 0.25,  tolerance => 1e-3 },
    float32 => { pdl => 'float',    least => -999,   most => 999,   unit => 0.125, tolerance => 1e-6 },
    float64 => { pdl => 'double',   least => -999,   most => 999,   unit => 0.125, tolerance => 1e-14 },
    uint8   => { pdl => 'byte',     least => 0,      most => 255 },
    int8    => { pdl => 'sbyte',    least => -127,   most => 127 },
    int32   => { pdl => 'long',     least => -2**30, most => 2**30 },
    int64   => { pdl => 'longlong', least => -2**30, most => 2**30, unit => 2**30 + 1 },
    bool    => { pdl => 'byte',     least => 0,      most => 1 },
);

my %COMPARISONS = (
    '==' => sub { $_[0] == $_[1] },
    '!=' => sub { $_[0] != $_[1] },
    '<'  => sub { $_[0] < $_[1] },
    '<=' => sub { $_[0] <= $_[1] },
    '>'  => sub { $_[0] > $_[1] },
    '>=' => sub { $_[0] >= $_[1] },
);
my %ARITHMETIC = (
    '+'   => sub { $_[0] + $_[1] },
    '-'   => sub { $_[0] - $_[1] },
    '*'   => sub { $_[0] * $_[1] },
    '/'   => sub { $_[0] / $_[1] },
    '%'   => sub { $_[0] % $_[1] },
    'neg' => sub { -$_[0] },
    'abs' => sub { abs $_[0] },
);
my %IN_PLACE = (
    '.=' => sub { $_[0] .= $_[1] },
    '+=' => sub { $_[0] += $_[1] },
    '-=' => sub { $_[0] -= $_[1] },
    '*=' => sub { $_[0] *= $_[1] },
    '/=' => sub { $_[0] /= $_[1] },
);

sub one_of  { return $_[ rand @_ ] }
sub between { my ( $least, $most ) = @_; return int($least) + int rand( $most - $least + 1 ) }
sub shape   { return [ map { between( 1, 4 ) } 0 .. rand 3 ] }

# Never zero where it could divide, and often small, so that comparisons meet equal values.
sub number {
    my ($dtype) = @_;
    my ( $least, $most, $unit ) = @{ $TYPES{$dtype} }{qw(least most unit)};
    return between( 0, 1 ) if $dtype eq 'bool';
    return rand() < 0.3 ? between( 1, 3 ) : ( between( $least, $most ) || 1 ) * ( $unit && $unit > 1 ? int $unit : $unit // 1 );
}

sub as_pdl { my ( $dtype, $value ) = @_; return PDL->pdl( PDL::Type->new( $TYPES{$dtype}{pdl} ), $value ) }

# The same values twice, made apart.
sub twins {
    my ( $dtype, $shape ) = @_;
    my @values = map { number($dtype) } 1 .. product @{$shape};
    return ( mx->nd->array( \@values, dtype => $dtype )->reshape($shape), as_pdl( $dtype, \@values )->reshape( reverse @{$shape} ) );
}

# A number, or an array that broadcasts to the shape.
sub operands {
    my ( $dtype, $shape ) = @_;
    return twins( $dtype, [ map { one_of( $_, $_, 1 ) } @{$shape}[ int( rand @{$shape} ) .. $#{$shape} ] ] ) if rand() < 0.6;
    my $number = number($dtype);
    return ( $number, as_pdl( $dtype, $number ) );
}

# One axis, as `slice` and `at` take it and as PDL does.
sub selection {
    my ( $method, $length ) = @_;
    my ( $first, $final ) = map { between( 0, $length - 1 ) } 1, 2;
    my $step  = between( 1, 2 ) * ( $final < $first ? -1 : 1 );
    my $start = one_of( $first, $first - $length );
    my $stop  = $final + ( $step <=> 0 );
    return one_of( [ 'X', ':' ], [ $start, "$first:$first" ], [ [ $start, one_of( $final, $final - $length ), $step ], "$first:$final:$step" ] )
      if $method eq 'slice';
    return one_of( [ [ undef, undef ], ':' ], [ $start, "($first)" ], [ [ $start, $stop < 0 ? undef : $stop, $step ], "$first:$final:$step" ] );
}

sub parts {
    my ( $method, $shape, $pdl ) = @_;
    my @selections = map { selection( $method, $_ ) } @{$shape}[ 0 .. rand @{$shape} ];
    my $text       = join q{,}, reverse( ( map { $_->[1] } @selections ), (':') x ( @{$shape} - @selections ) );
    my $part       = $pdl->slice($text);
    return ( [ map { $_->[0] } @selections ], $part->ndims ? $part : $part->dummy(0), "$method as $text" );
}

sub disagreement {
    my ( $dtype, $array, $pdl, $what ) = @_;
    my ( $found, $wanted ) = ( $array->to_array->elements, $pdl->flat->unpdl );
    my $tolerance = $TYPES{$dtype}{tolerance};
    return
      if "@{ $array->shape }" eq join( q{ }, reverse $pdl->dims )
      && all { $tolerance ? abs( $found->[$_] - $wanted->[$_] ) <= $tolerance * ( 1 + abs $wanted->[$_] ) : $found->[$_] == $wanted->[$_] }
      keys @{$wanted};
    return "$what: found (@{$found}) of shape (@{ $array->shape }), wanted (@{$wanted})";
}

my %PROPERTIES = (
    reading => sub {
        my ( $dtype, $shape, $array, $pdl ) = @_;
        my $method = one_of(qw(at slice));
        my ( $subscripts, $part, $what ) = parts( $method, $shape, $pdl );
        return ( $array->$method( @{$subscripts} ), $part, $what );
    },
    writing => sub {
        my ( $dtype, $shape, $array, $pdl ) = @_;
        my ( $method, $sign ) = ( one_of(qw(at slice)), $dtype eq 'bool' ? '.=' : one_of( sort keys %IN_PLACE ) );
        my ( $subscripts, $part, $what ) = parts( $method, $shape, $pdl );
        my ( $ours, $theirs ) = operands( $dtype, [ reverse $part->dims ] );
        $IN_PLACE{$sign}->( $array->$method( @{$subscripts} ), $ours );
        $IN_PLACE{$sign}->( $part,                             $theirs );
        return ( $array, $pdl, "$what $sign $theirs" );
    },
    arithmetic => sub {
        my ( $dtype, $shape, $array, $pdl ) = @_;
        my %operations = ( %COMPARISONS, $dtype eq 'bool' ? () : %ARITHMETIC );
        my $sign       = one_of( sort keys %operations );
        my ( $ours, $theirs ) = operands( $dtype, $shape );
        my @order = $sign =~ /\w/ ? ( 0, 1 ) : @{ one_of( [ 0, 1 ], [ 1, 0 ] ) };
        my @pdls  = ( $pdl, $theirs )[@order];
        return ( $operations{$sign}->( ( $array, $ours )[@order] ), $operations{$sign}->(@pdls), "$pdls[0] $sign $pdls[1]" );
    },
);

for my $dtype ( sort keys %TYPES ) {
    for my $property ( sort keys %PROPERTIES ) {
      SKIP: {
            skip "this PDL has no $TYPES{$dtype}{pdl}", 1 if !PDL::Core->can( $TYPES{$dtype}{pdl} );
            my @found;
            for ( 1 .. $EXAMPLES ) {
                my $shape = shape();
                push @found, disagreement( $dtype, $PROPERTIES{$property}->( $dtype, $shape, twins( $dtype, $shape ) ) );
            }
            is scalar @found, 0, "$property in $dtype" or diag join "\n", splice @found, 0, 3;
        }
    }
}

done_testing;
