# Array data in Perl: packed strings and nested references.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

my $CLASS = 'AI::MXLoom::PackedArray';

sub data_of { my ($rows) = @_; return arrived( 'nd.array', sub { mx->nd->array($rows) } )->{source_array} =~ s/\A\{"array": |\}\z//gr }

my $packed = $CLASS->new( 'int32', my $shape = [ 2, 1, 3 ], pack 'l*', 1 .. 6 );
$shape->[0] = $packed->shape->[1] = 9;
is_deeply [ $packed->dtype, $packed->shape, $packed->elements, $packed->[1] ], [ 'int32', [ 2, 1, 3 ], [ 1 .. 6 ], [ [ 4, 5, 6 ] ] ], 'its parts are its own';
is_deeply $CLASS->new( 'int8', [ 2, 0 ], q{} )->aslist, [ [], [] ], 'empty rows';
is $CLASS->new( 'uint8', [1], substr "\xe9\x{100}", 0, 1 )->bytes, "\xe9", 'bytes that Perl holds as text';

like error_of { $CLASS->new( $_, [1], 'a' ) },      qr/element type must be/, 'another type'  for 'int16', undef;
like error_of { $CLASS->new( 'int8', $_, 'a' ) },   qr/shape must be/,        'another shape' for 1, [-1], [undef], [0.5];
like error_of { $CLASS->new( 'int8', [1], $_ ) },   qr/string of bytes/,      'other elements' for undef, [], "\x{100}";
like error_of { $CLASS->new( 'int32', [2], 'a' ) }, qr/take 8 bytes, not 1/,  'too few';

# IEEE 754's binary16.
my %HALVES = ( 0x0000 => 0, 0x0001 => 2**-24, 0x03ff => 1023 * 2**-24, 0x0400 => 2**-14, 0x3c00 => 1, 0xc100 => -2.5, 0x7bff => 65504, 0x7c00 => 'Inf', 0xfc00 => '-Inf', 0x7e00 => 'NaN' );
is_deeply $CLASS->new( 'float16', [ scalar keys %HALVES ], pack 'S*', keys %HALVES )->elements, [ values %HALVES ], 'half precision';
is unpack( 'H*', pack 'd>', $CLASS->new( 'float16', [1], pack 'S', 0x8000 )->[0] ), '8000000000000000', 'and its negative zero';

is data_of( $_->[0] ), $_->[1], "rows become $_->[1]" for (
    [ [ [ 1, -2 ], [ '3', 4 ] ],           '[[1, -2], [3, 4]]' ],
    [ [ !!1, !!0 ],                        '[1, 0]' ],
    [ [ 1, sqrt 4 ],                       '[1.0, 2.0]' ],
    [ [ 1, '0.5', '0.0' ],                 '[1.0, 0.5, 0.0]' ],
    [ [ -0.0, 0 ],                         '[-0.0, 0.0]' ],
    [ [ 9007199254740991, sqrt 4 ],        '[9007199254740991.0, 2.0]' ],
    [ [ 9007199254740992, sqrt 4 ],        '[9007199254740992, 2]' ],
    [ [ -9007199254740993, sqrt 2**106 ],  '[-9007199254740993, 9007199254740992]' ],
    [ [ 9007199254740993, 0.5 ],           '[9007199254740992.0, 0.5]' ],
    [ [ 9007199254740993, sqrt 1.5 * 2**107 ], '[9007199254740992.0, 1.5600926743107924e+16]' ],
    [ [ 9223372036854775808, 1 ],          '[9.223372036854776e+18, 1.0]' ],
    [ [ sqrt 2**106 ],                     '[9007199254740992.0]' ],
    [ [ [], [] ],                          '[[], []]' ],
);
like error_of { mx->nd->array($_) }, qr/rows of equal length/, 'ragged rows' for [ 1, [2] ], [ [1], 2 ], [ [1], [] ];
like error_of { mx->nd->array( [ 1, $_->[0] ] ) }, qr/but it holds $_->[1] /, 'an item that is no number' for [ undef, 'undef' ], [ {}, 'HASH' ], [ q{}, q{} ], [ mx->cpu, 'AI::MXLoom::Context' ];

sub of_rank { my ($rank) = @_; my $rows = 1; $rows = [$rows] for 1 .. $rank; return $rows }
is mx->nd->array( of_rank(32) )->ndim, 32, 'rows may have 32 levels';
like error_of { mx->nd->array( of_rank($_) ) }, qr/nested too deeply/, 'and no more' for 33, 70;

done_testing;
