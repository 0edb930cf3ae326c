use v5.26;
use warnings;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

sub square { return mx->nd->arange( stop => 16 )->reshape( [ 4, 4 ] ) }

my $x = square();
is_deeply $x->slice( [ 0, 1 ], [ 2, 3 ] )->aslist, [ [ 2, 3 ], [ 6, 7 ] ], 'a range includes its end';
is_deeply $x->slice( 'X', -1 )->aslist, [ [3], [7], [11], [15] ], 'an index keeps its axis';
is_deeply $x->slice( [2] )->aslist, [ [ 8 .. 11 ] ], 'further axes are whole';
is_deeply $x->slice( [ [ 0, 3 ], [ 1, 2 ] ] )->aslist, [ 1, 14 ], 'lists of indices';
is_deeply $x->slice( @{$_} )->aslist, [ [ 1, 2 ], [ 5, 6 ] ], 'with names it is the operator'
  for [ begin => [ 0, 1 ], end => [ 2, 3 ] ], [ { begin => [ 0, 1 ], end => [ 2, 3 ] } ];

my %CHANGES = (
    '.='          => sub { $_[0] .= [ [ -1, 3 ], [ 6, 7 ] ] },
    '+='          => sub { $_[0] += mx->nd->array( [ [ -3, 0 ], [ 0, 0 ] ] ) },
    'at'          => sub { $_[0]->at( 0, 0 ) = -1 },
    'a kept row'  => sub { my $row = $_[0]->at(0); $row->at(0) .= -1 },
    'a subslice'  => sub { my $corner = $_[0]->slice( 0, 0 ); $corner *= -0.5 },
    'a first row' => sub { my $row = $_[0]->slice(0); $row .= [ -1, 3 ] },
    'out'         => sub { mx->nd->negative( mx->nd->array( [ [ 1, -3 ], [ -6, -7 ] ] ), out => $_[0] ) },
    'copyto'      => sub { mx->nd->array( [ [ -1, 3 ], [ 6, 7 ] ] )->copyto( $_[0] ) },
);
for my $name ( sort keys %CHANGES ) {
    my $whole = square();
    my $view  = $whole->slice( [ 0, 1 ], [ 2, 3 ] );
    $CHANGES{$name}->($view);
    is_deeply $whole->reshape(-1)->aslist, [ 0, 1, -1, 3 .. 15 ], "$name writes through";
}

my $view = $x->slice( 0, [ 0, 1 ] );
$x += 1;
is_deeply $view->aslist, [ [ 1, 2 ] ], 'a view shows later changes';
$x->slice( 0, [ 0, 1 ] ) += 1;
is_deeply( ( 10 - $view )->aslist, [ [ 8, 7 ] ], 'a change in place is made once' );
like "$view", qr/1x2/, 'it prints';

$x->attach_grad;
mx->autograd->record( sub { $x->slice( 1, [ 1, 2 ] ) * 3 } )->backward;
is_deeply $x->grad->at(1)->aslist, [ 0, 3, 3, 0 ], 'gradients pass through it';
mx->autograd->record( sub { ( $x * 2 )->slice( 1, [ 0, 1 ] ) } )->backward;
is_deeply $x->grad->at(1)->aslist, [ 2, 2, 0, 0 ], 'and start from it';

like error_of { $x->slice( 0, [ 0, 4 ] ) }, qr/4 is outside axis 1, of length 4/;
like error_of { $x->slice( [ 2, 1 ] ) },    qr/do not lead from 2 to 1/;
like error_of { $x->slice( 0, 0, 0 ) },     qr/1 to 2 ranges, but got 3/;
like error_of { $x->slice( 0, $_ ) },       qr/axis 1 needs an index/ for undef, 0.5, 'all', [];

like error_of { $x->slice( 0, $_ ) }, qr/axis 1 needs an index/, 'a range has three numbers at most' for [ 0, 1, 1, 1 ], [ 0, [1] ];
like error_of { $x->slice },          qr/1 to 2 ranges, but got 0/;
like error_of { $x->slice(-5) },      qr/-5 is outside axis 0/;
like error_of { $x->slice( [ 0, 1, -1 ] ) }, qr/steps of -1/;
like error_of { $view->attach_grad }, qr/no gradient of its own/;

my $line = mx->nd->arange(4);
is_deeply [ map { $line->slice($_)->aslist } [ 0, 2, 0 ], [ -4, 3, 2 ], [ 3, 0, -1 ], [ 3, 1, -2 ], [ 1, 1, -1 ] ], [ [ 0, 1, 2 ], [ 0, 2 ], [ 3, 2, 1, 0 ], [ 3, 1 ], [1] ], 'steps';
$line->slice( [ 1, 2 ] )->reshape( [2] )->assign(7);
$line->slice( [ [3] ] ) .= 9;
is_deeply $line->aslist, [ 0, 7, 7, 9 ], 'one run of rows is a plain view, and a list of indices can be assigned to';
is_deeply [ map { $_->context, $_->aslist } mx->nd->arange( 4, ctx => mx->cpu(1) )->slice( [ [ 3, 0 ] ] ) ], [ 'cpu(1)', [ 3, 0 ] ], 'on any context';
is_deeply( AI::MXLoom::NDArray->slice( $line, [1], [2] )->aslist, [7], 'the class method is the operator' );
my ( $grid, $other ) = ( square(), square() );
$grid->slice( 0, [ 0, 1 ] ) = $other->slice( 1, [ 0, 1 ] );
$grid->slice( 0, [ 2, 3 ] )->assign( value => -1 );
$grid->slice( 1, 'X' )->sever->assign(0);
is_deeply $grid->slice( [ 0, 1 ] )->aslist, [ [ 4, 5, -1, -1 ], [ 4 .. 7 ] ], 'one view is assigned to another, and a severed one is apart';
is_deeply [ ( map { exists $grid->[$_] } 3, 4 ), $grid->[4] ], [ !!1, !!0, undef ], 'the rows end';
mx->autograd->record( sub { $x->slice( 1, [ 0, 1 ] ) } )->backward( mx->nd->array( [ [ 5, 6 ] ] ) );
is_deeply $x->grad->at(1)->aslist, [ 5, 6, 0, 0 ], q{a view's backward takes a gradient};

my $group = mx->sym->Group( [ map { mx->sym->var($_) } qw(a b) ] );
is $group->slice($_)->name, 'b', q{a symbol's output} for 1, '1', 'b';

done_testing;
