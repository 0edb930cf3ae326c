# PDL as array data, its sparse matrices, and the helpers that need it.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Scalar::Util qw(blessed);
use Test::More;

BEGIN { plan skip_all => 'PDL is not installed' if !eval { require PDL::Lite } }

use AI::MXLoom            qw(mx);
use AI::MXLoom::Base      qw(:DEFAULT pzeros pones pceil pdl);
use AI::MXLoom::TestUtils qw(same reldiff same_array pdl_maximum pdl_minimum random_arrays almost_equal);
use Helpers;

my $nd = mx->nd;

sub data_of { my ($pdl) = @_; return arrived( 'nd.array', sub { $nd->array($pdl) } )->{source_array} =~ s/\A\{"array": |\}\z//gr }
sub lists   { return [ map { $_->unpdl } @_ ] }

is_deeply [ map { pdl( [1] )->$_->dtype } qw(byte short ushort long indx longlong float double) ], [qw(uint8 int32 int32 int32 int64 int64 float32 float64)], 'element types';
is_deeply [ map { data_of($_) } short( [-2] ), float( [ [0.5] ] ), zeroes( 0, 2 ), pdl( [1] )->setvaltobad(2)->long ], [ '[-2]', '[[0.5]]', '[[], []]', '[1]' ], 'data';
require PDL::Matrix;
is_deeply [ map { data_of($_) } PDL::Matrix->pdl( [ [ 1, 2 ] ] ), bless( long( 1, 2 ), 'PDL::Matrix' ) ], [ '[[1.0, 2.0]]', '[1, 2]' ], 'a PDL::Matrix has its rows first';
$@ = 'kept';
$nd->ones(1)->aspdl;
is $@, 'kept', 'the last error stays';
SKIP: {
    skip 'this PDL has no complex or long types', 2 if !PDL::Core->can('cdouble') || !PDL::Core->can('ldouble');
    like error_of { $nd->array( pdl( [1] )->cdouble ) }, qr/no real numbers/, 'complex numbers are refused';
    is_deeply [ map { $_->dtype, data_of($_) } pdl( [0.5] )->ldouble ], [ 'float64', '[0.5]' ], 'long doubles are rounded';
}
is_deeply [ map { $_->type->ioname, $_->unpdl } map { $_->to_array->aspdl } $nd->full( 1, 0.5, dtype => 'float16' ), $nd->ones( 1, dtype => 'bool' ) ],
  [ float => [0.5], byte => [1] ], 'types that PDL lacks';
is_deeply [ $nd->ones(2)->to_array->aspdl->dims, AI::MXLoom::PackedArray->new( 'int8', [ 2, 0 ], q{} )->aspdl->dims ], [ 2, 0, 2 ], 'dimensions';

my ( $left, $right ) = map { $nd->array($_)->to_array } [ 6, 2 ], [ 3, 2 ];
is_deeply lists( $left + $right, $left - 1, 1 - $left, $left * pdl( 2, 3 ), 12 / $left, $left == $right, $left != $right ),
  [ [ 9, 4 ], [ 5, 1 ], [ -5, -1 ], [ 12, 6 ], [ 2, 6 ], [ 0, 1 ], [ 1, 0 ] ], 'a packed array computes as its PDL';

my $cube = sequence( 2, 3, 4 );
is_deeply sequence( 2, 2 )->at(1)->unpdl, [ 2, 3 ], 'a row';
is_deeply [ $cube->len, $cube->at( 1, 2, 3 ), $cube->at(3)->unpdl, sequence(3)->at(2) ], [ 4, 23, [ [ 18, 19 ], [ 20, 21 ], [ 22, 23 ] ], 2 ], 'len and at';
my $square = $nd->arange(9)->reshape( [ 3, 3 ] );
is_deeply [ map { $square->slice( @{$_} )->aslist } [ pdl(1) ], [ [ pdl(1), pdl(2) ], pdl(0) ], [ [ pdl(2) ] ], [ [ pdl( 0, 2 ), pdl( 1, 2 ) ] ] ],
  [ [ [ 3, 4, 5 ] ], [ [3], [6] ], [ [ 6, 7, 8 ] ], [ 1, 8 ] ], 'a PDL as an index, or as a list of them';
like error_of { $square->slice( 0, $_ ) }, qr/axis 1 needs an index/, 'but not as a range' for pdl( 0, 1 ), mx->cpu;
is_deeply [ map { $nd->sparse->csr_matrix( long( [ [1] ] ), @{$_} )->dtype } [], [ dtype => 'int8' ] ], [qw(int32 int8)], 'a sparse array keeps its type';

is_deeply lists( pzeros(2), pones( 1, 2 ), pceil( [0.5] ), pdl_maximum( pdl( 1, 5 ), pdl( 3, 3 ) ), pdl_minimum( pdl( 1, 5 ), pdl( 3, 3 ) ), AI::MXLoom::TestUtils::pdl( 1, 2 ) ),
  [ [ 0, 0 ], [ [1], [1] ], [1], [ 3, 5 ], [ 1, 3 ], [ 1, 2 ] ], 'small helpers';
ok( ( blessed $cube and not blessed 1 or 0 ), q{PDL's "and" and "or" are not imported} );
ok !main->can('and'), 'as subroutines';
srand 1;
my @order = map { $_->[0] / 2 } @{ pdl_shuffle( sequence( 2, 9 ) )->unpdl };
is_deeply [ sort @order ], [ 0 .. 8 ], 'a shuffle keeps each row';
isnt "@order", '0 1 2 3 4 5 6 7 8', 'in another order';
my @types = map { $_->enum } float, double, float, byte, long;
is_deeply [ @{ +DTYPE_MX_TO_PDL }{ qw(float32 float64 float16 uint8 int32), 0 .. 4 } ], [ @types, @types ], q{PDL's codes};
is_deeply [ @{ +DTYPE_PDL_TO_MX }{@types} ], [ 0, 1, 0, 3, 4 ], 'and back';

my ( $empty, $nan ) = ( zeroes(0), pdl( 1, 'nan' ) );
is_deeply [ map { same( @{$_} ) ? 1 : 0 } [ $empty, $empty ], [ $empty, [1] ], [ [1], $empty ], [ $nan, $nan ], [ $nan, [ 1, 2 ] ], [ [ 1, 2 ], $nan ], [ $nd->ones(2), 1 ] ],
  [ 1, 0, 0, 1, 0, 0, 1 ], 'same';
is_deeply [ map { reldiff( @{$_} ) } [ [0], [0] ], [ [-1], [3] ], [ [1], [2] ], [ byte( [1] ), byte( [3] ) ] ], [ 0, 1, 1 / 3, 0.5 ], 'reldiff';
for my $value ( 0, 1, 2 ) {
    my $array = $nd->full( 1, $value );
    is_deeply [ ( map { same_array( $array, $_ ) ? 1 : 0 } $array, $array->copy, $array == 0 ), $array->asscalar ], [ 1, 0, 0, $value ], "same_array leaves $value";
}
mx->random->seed(1);
my ( $normal, $small ) = random_arrays( [3000], [ 1, 2 ] );
ok almost_equal( [ $normal->avg->sclr, ( $normal**2 )->avg->sclr, $small->dims, scalar( random_arrays( [4] ) )->dims ], [ 0, 1, 2, 1, 4 ], 0.06 ), 'random_arrays';

SKIP: {
    skip 'PDL::CCS is not installed', 11 if !eval { require PDL::CCS::Nd };
    my $rows   = [ [ 0, 0, 5, 6 ], [ 0, 0, 0, 0 ], [ 7, 0, 8, 0 ] ];
    my $matrix = long($rows)->tocsr;
    my @parts  = ( [ 5, 6, 7, 8 ], [ 0, 2, 2, 4 ], [ 2, 3, 0, 2 ] );
    is_deeply lists( map { $matrix->$_ } qw(data indptr indices) ), \@parts, 'the parts of a matrix';
    is_deeply lists( map { long($rows)->tocoo->$_ } qw(data row col) ), [ $parts[0], [ 0, 0, 2, 2 ], $parts[2] ], 'and its coordinates';
    is_deeply lists( ascsr( ( map { pdl($_) } @parts ), [ 3, 4 ] )->todense ), [$rows], 'a matrix of its parts';
    is_deeply [ map { $_->dtype, $_->aslist } $nd->sparse->array( $matrix, dtype => 'int32' ) ], [ int32 => $rows ], 'as an array';
    is_deeply lists( map { $nd->array($rows)->tostype($_)->aspdlccs->todense } qw(csr row_sparse) ), [ $rows, $rows ], 'and back';
    is_deeply lists( $nd->sparse->zeros( 'csr', [ 2, 1 ] )->aspdlccs->todense, zeroes( 1, 2 )->tocsr->indptr ), [ [ [0], [0] ], [ 0, 0, 0 ] ], 'without entries';
    my $wide = PDL::CCS::Nd->newFromWhich( indx( [ [ 0, 1 ], [ 4, 0 ], [ 3, 0 ] ] ), pdl( 1, 2, 3 ), pdims => [ 5, 2 ] );
    is_deeply lists( $wide->data, $nd->sparse->zeros( 'csr', [ 2, 3 ] )->aspdlccs->indptr ), [ [ 3, 2, 1 ], [ 0, 0, 0 ] ], 'entries go row by row';
    is $nd->sparse->zeros( 'csr', [ 1, 1 ], dtype => 'int32' )->aspdlccs->dtype, 'int32', 'a matrix without any keeps its type';
    like error_of { pdl( 1, 2 )->tocoo },          qr/2 dimensions, not 1/, 'a vector is no matrix';
    like error_of { pdl($rows)->toccs(5)->data }, qr/must be 0/,           'another missing value';
    my ( $random, $coordinates ) = map { rand_sparse( 2, 3, 1, 'float64', $_ ) } undef, 'coo';
    is_deeply [ $random->dims, $random->dtype, $coordinates->row->unpdl ], [ 3, 2, 'float64', [ 0, 0, 0, 1, 1, 1 ] ], 'random matrices';
}

done_testing;
