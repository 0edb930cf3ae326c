# AI::MXNet's conventions for Mouse and PDL.
use v5.26;
use warnings;
use Test::More;

use AI::MXLoom qw(mx);

BEGIN {
    plan skip_all => 'PDL or Mouse is not installed' if grep { my $file = $_; !grep { -e "$_/$file" } @INC } qw(PDL.pm Mouse.pm);
}

package Descent {
    use Mouse;
    extends AI::MXLoom::Optimizer;
    has '+learning_rate' => ( default => 0.25 );
    has shape            => ( is => 'ro', isa => 'Shape' );

    sub update { my ( $self, $index, $weight, $gradient ) = @_; $weight -= $self->_get_lr($index) * $gradient; return }
}

package Distance {
    use AI::MXLoom::Gluon::Mouse;
    extends 'AI::MXLoom::Gluon::Loss';
    sub hybrid_forward { my ( undef, undef, $x, $y ) = @_; return abs( $x - $y ) }
}

is_deeply [ map { $_->learning_rate } Descent->new, Descent->new( learning_rate => 2 ) ], [ 0.25, 2 ], 'a new default';
my $weight = mx->nd->ones(1);
mx->optimizer->get_updater( Descent->new )->( 0, mx->nd->ones(1), $weight );
is $weight->asscalar, 0.75, 'the runtime sees it';
ok !eval { Descent->new( shape => [-1] ) }, 'the types are checked';
is( Distance->new( weight => undef, batch_axis => 0 )->( $weight, $weight * 3 )->asscalar, 1.5, 'a loss of your own' );

ok !$INC{'PDL.pm'}, 'PDL is not loaded yet';
my $pdl = PDL->sequence( 2, 2 );
is $pdl->at(1)->at(0), 2, 'its first use loads it';

for my $length ( 1, 2, 4, 300 ) {
    my $changing = PDL->ones($length);
    mx->nd->array($changing);
    $changing += 1;
    is( mx->nd->array($changing)->sum->asscalar, 2 * $length, "a PDL of $length is read anew after a change" );
}

require AI::MXLoom::Base;
require AI::MXLoom::TestUtils;
AI::MXLoom::Base->import(qw(range digitize bisect_left pdl_shuffle));
AI::MXLoom::TestUtils->import(qw(same reldiff same_array));
is_deeply [ range( 1, 8, 3 ), digitize( 5, [ 1, 5, 9 ] ), bisect_left( [ 1, 5, 9 ], 5 ) ], [ 1, 4, 7, 2, 1 ], 'lists';
is_deeply pdl_shuffle( $pdl, [ 1, 0 ] )->unpdl, [ [ 2, 3 ], [ 0, 1 ] ], 'rows in another order';
ok same( $pdl, $pdl->copy ) && !same( $pdl, $pdl->transpose ), 'same';
is reldiff( [ 1, 1 ], [ 1, 3 ] ), 1 / 3, 'reldiff';
ok same_array( $weight, $weight->reshape( [1] ) ) && !same_array( $weight, $weight->copy ), 'same_array';

SKIP: {
    skip 'PDL::CCS is not installed', 2 if !eval { require PDL::CCS::Nd };
    my $rows = [ [ 0, 5, 6 ], [ 0, 0, 0 ], [ 7, 0, 0 ], [ 0, 0, 0 ] ];
    my $csr  = mx->nd->array( PDL->pdl($rows)->toccs );
    is_deeply [ $csr->stype, $csr->aslist ], [ csr => $rows ], 'a sparse matrix in';
    is_deeply $csr->aspdlccs->todense->unpdl, $rows, 'and out';
}

done_testing;
