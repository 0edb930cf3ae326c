package AI::MXLoom::TestUtils;

use v5.26;
use warnings;

use Exporter     qw(import);
use List::Util   qw(all);
use Scalar::Util qw(blessed);

use AI::MXLoom ();
use AI::MXLoom::Idioms::Lists;
use AI::MXLoom::PackedArray;
use AI::MXLoom::TestUtils::Data qw(/./);
use AI::MXLoom::TestUtils::Graphs qw(/./);
use AI::MXLoom::TestUtils::Random qw(/./);

our @EXPORT_OK = (
    qw(almost_equal same allclose reldiff same_array dies_ok dies_like pdl pdl_maximum pdl_minimum zip enumerate assert),
    @AI::MXLoom::TestUtils::Data::EXPORT_OK,
    @AI::MXLoom::TestUtils::Graphs::EXPORT_OK,
    @AI::MXLoom::TestUtils::Random::EXPORT_OK,
);

sub enumerate { goto &AI::MXLoom::Idioms::Lists::enumerate }
sub zip       { goto &AI::MXLoom::Idioms::Lists::zip }
sub assert    { goto &AI::MXLoom::Idioms::Lists::assert }
sub pdl       { return PDL->pdl(@_) }

sub almost_equal {
    my ( $got, $expected, $tolerance ) = @_;
    $tolerance //= 1e-5;
    my ( $left, $right ) = map { _packed($_) } $got, $expected;
    my ( $these, $those ) = map { $_->elements } $left, $right;
    $those = [ ( $those->[0] ) x @{$these} ] if @{$those} == 1;
    return !1 if @{$these} != @{$those};
    return !1 if @{ $right->elements } != 1 && _lengths($left) ne _lengths($right);
    return all {
        my ( $this, $that ) = ( $these->[$_], $those->[$_] );
        $this == $that || abs( $this - $that ) / ( 1 + abs $that ) <= $tolerance;
    } keys @{$these};
}

sub allclose {
    my ( $got, $expected, $tolerance ) = @_;
    return almost_equal( $got, $expected, $tolerance // 1e-6 );
}

sub same {
    my ( $got, $expected ) = map { _as_pdl($_) } @_;
    return $got->isempty && $expected->isempty if $got->isempty || $expected->isempty;
    return !!( ( $got == $expected ) | ( $got != $got ) & ( $expected != $expected ) )->all->sclr;
}

sub reldiff {
    my ( $got, $expected ) = map { _as_pdl($_)->double } @_;
    my $difference = abs( $got - $expected )->sum;
    return $difference == 0 ? 0 : ( $difference / ( abs($got)->sum + abs($expected)->sum ) )->sclr;
}

sub same_array {
    my ( $array, $other ) = @_;
    return !1 if !same( $array, $other );
    my $before = $array->copy;
    $array .= $before == 0;
    my $follows = same( $array, $other );
    $array .= $before;
    return $follows;
}

sub pdl_maximum { my ( $left, $right ) = @_; return $left->lclip($right) }
sub pdl_minimum { my ( $left, $right ) = @_; return $left->hclip($right) }

sub dies_ok {
    my ( $code, $name ) = @_;
    require Test::Builder;
    local $@ = q{};
    my $lived = eval { $code->(); 1 };
    return Test::Builder->new->ok( !$lived, $name // 'dies' );
}

sub dies_like {
    my ( $code, $pattern ) = @_;
    local $@ = q{};
    return !eval { $code->(); 1 } && !!( $@ =~ $pattern );
}

sub _as_pdl {
    my ($value) = @_;
    return blessed($value) && $value->can('aspdl') ? $value->aspdl : PDL->topdl($value);
}

sub _packed {
    my ($value) = @_;
    return $value->to_array if blessed $value && $value->isa('AI::MXLoom::NDArray');
    return AI::MXLoom::PackedArray->_from_any($value);
}

sub _lengths {
    my ($array) = @_;
    return join q{ }, grep { $_ != 1 } @{ $array->shape };
}

1;

__END__

=head1 NAME

AI::MXLoom::TestUtils - helpers for tests

=head1 DESCRIPTION

All are exported on request, as are C<zip>, C<enumerate>, C<assert> and C<pdl>, and the functions of
L<AI::MXLoom::TestUtils::Random>, L<AI::MXLoom::TestUtils::Graphs> and L<AI::MXLoom::TestUtils::Data>. A value to compare is an NDArray, a PDL, nested array
references or a number.

=head1 FUNCTIONS

=head2 almost_equal, allclose

    almost_equal( $got, $expected, $tolerance )

Whether each element is within C<$tolerance * ( 1 + abs $expected )> of the expected one; the default is
1e-5, or 1e-6 for C<allclose>. The shapes must agree, apart from axes of length one, unless one number is expected
everywhere.

=head2 same

Whether all elements are equal, where NaN equals NaN. It needs PDL, as the next three do.

=head2 reldiff

The sum of the absolute differences, over the sum of both sides' absolute values.

=head2 same_array

Whether two NDArrays share their memory.

=head2 pdl_maximum, pdl_minimum

The greater or the lesser of two PDLs, element by element.

=head2 dies_ok

    dies_ok( sub { ... }, $name )

One test, which passes if the code dies.

=head2 dies_like

    ok dies_like( sub { ... }, qr/shape/ );

Whether the code dies with such a message.

=cut
