use v5.26;
use warnings;
use Test::More;

use AI::MXLoom qw(mx);
use AI::MXLoom::TestUtils qw(almost_equal);

my %EXTREMES = (
    float32 => [ 0.5,  -2**127 ],
    float64 => [ 0.25, -2**1000 ],
    float16 => [ 2**-24, -65504 ],
    uint8   => [ 0,    255 ],
    int32   => [ -2147483648, 2147483647 ],
    int8    => [ -128, 127 ],
    int64   => [ -9007199254740993, 9223372036854775807 ],
    bool    => [ 0,    1 ],
);
my $has_pdl = eval { require PDL::Lite };

for my $dtype ( sort keys %EXTREMES ) {
    my $rows  = [ ( $EXTREMES{$dtype} ) x 3 ];
    my $array = mx->nd->array( $rows, dtype => $dtype );
    is_deeply $array->aslist, $rows, "$dtype through nested arrays";
    my $packed = AI::MXLoom::PackedArray->new( $dtype, [ 3, 2 ], $array->to_array->bytes );
    is_deeply mx->nd->array( $packed, dtype => $dtype )->aslist, $rows, "$dtype through a packed string";
  SKIP: {
        skip 'PDL is not installed', 3 if !$has_pdl;
        my $pdl = $array->aspdl;
        is_deeply [ $pdl->dims ], [ 2, 3 ], 'PDL has the dimensions reversed';
        is_deeply $pdl->unpdl, $rows, "$dtype to PDL";
        is_deeply mx->nd->array( $pdl, dtype => $dtype )->aslist, $rows, 'and back';
    }
}

SKIP: {
    skip 'PDL is not installed', 9 if !$has_pdl;
    is( ( mx->nd->ones(1) + PDL->sequence(3)->sum )->asscalar, 4, 'a PDL without dimensions is a number' );
    is_deeply [ map { mx->nd->ones( 1, dtype => $_ )->aspdl->type->ioname } qw(float32 float64 uint8 int32 int64) ],
      [qw(float double byte long longlong)], 'types are kept';
    is_deeply mx->nd->array( PDL->sequence( 2, 2 )->xchg( 0, 1 ) )->aslist, [ [ 0, 2 ], [ 1, 3 ] ], 'a view';
    is_deeply mx->nd->array( PDL->sequence(2)->ushort )->aslist, [ 0, 1 ], 'a type that only PDL has';
    require PDL::Matrix;
    is_deeply mx->nd->array( PDL::Matrix->pdl( [ [ 1, 2, 3 ], [ 4, 5, 6 ] ] ) )->aslist, [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], 'a matrix';
    is "@{ mx->nd->array( PDL->sequence(3)->setbadat(1) )->aslist }", '0 NaN 2', 'a bad value';
    like eval { mx->nd->array( PDL->sequence(3)->long->setbadat(1) ) } // $@, qr/bad values/, 'among integers';
    my $packed = mx->nd->zeros(1000)->to_array;
    my $pdl    = $packed->aspdl;
    $pdl += 1;
    is $packed->[0], 0, 'a PDL is a copy';
    is_deeply [ mx->nd->zeros( [ 2, 3 ] )->at( [ 0, 1 ] )->aspdl->dims ], [ 3, 1 ];
}

my $x = mx->nd->array( [ [ 1, 2 ], [ 3, 4 ] ] );
is_deeply( ( 10 - $x * 2 )->aslist, [ [ 8, 6 ], [ 4, 2 ] ], 'arithmetic' );
is_deeply( ( 2 < $x )->aslist, [ [ 0, 0 ], [ 1, 1 ] ], 'a comparison' );
ok $x > 0 && !( $x > 1 ), 'holds only for all elements';
ok mx->nd->zeros(1), 'any other array is true';

my $alias = $x;
$x += 1;
is_deeply $alias->aslist, [ [ 2, 3 ], [ 4, 5 ] ], '+= works in place';
$x->at(0) .= 0;
$x->at( 1, [ 1, undef ] ) = 9;
is_deeply $x->aslist, [ [ 0, 0 ], [ 4, 9 ] ], 'assigning to parts';
$x->at( mx->nd->array( [0] ) ) += 7;
is_deeply [ map { $_->aslist } @{$x} ], [ [ 7, 7 ], [ 4, 9 ] ], 'also to those that are copies';
$x->[1][0] = 5;
$x->[0] += 1;
is_deeply $x->aslist, [ [ 8, 8 ], [ 5, 9 ] ], 'and to rows';
for my $row ( @{$x} ) {
    $row->attach_grad;
    ok $row->grad, 'a row stays one object';
}
$x .= [ [ 1, 1 ], [ 2, 2 ] ];
is $x->sum->asscalar, 6, '.= assigns';
is_deeply $x->reshape( @{$_} )->shape, [ 4, 1 ], 'lengths' for [ -1, 1 ], [ [ -1, 1 ] ], [ shape => [ 4, 1 ] ];
like "$x", qr/2x2/, 'an array prints';

ok almost_equal( $x, [ [ 1, 1 ], [ 2, 2.000001 ] ] );
ok !almost_equal( $x, $_ ), 'almost_equal can fail' for 1, [ 1, 1, 2, 2 ], [ [ 1, 1 ], [ 2, 3 ] ], 'NaN';

my $iterator = mx->io->NDArrayIter( $x, batch_size => 1 );
is_deeply [ map { $_->data->[0]->aslist } <$iterator> ], [ [ [ 1, 1 ] ], [ [ 2, 2 ] ] ], 'an iterator reads like a file';

done_testing;
