# Classes that Mouse makes from the library's, and the names of types.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

BEGIN { plan skip_all => 'Mouse is not installed' if !eval { require Mouse } }

use Mouse::Util::TypeConstraints qw(find_type_constraint subtype as);

BEGIN { subtype Index => as 'Str' }

package Rated {
    use Mouse;
    extends 'AI::MXLoom::SGD';
    has '+momentum'   => ( default => 0.5 );
    has '+num_update' => ( default => 7 );
    has unit          => ( is => 'ro', init_arg => 'in_unit' );
    has hidden        => ( is => 'ro', init_arg => undef, default => 3 );
    has wd            => ( is => 'rw' );
}

package Counting {
    use Mouse;
    extends 'AI::MXLoom::Optimizer';
    has num_update => ( is => 'ro', default => 9 );
}

package Sized {
    use AI::MXLoom::Gluon::Mouse;
    extends 'AI::MXLoom::Gluon::Block';
    has [qw(rows columns)] => ( is => 'ro' );
    sub python_constructor_arguments { return [qw(rows columns)] }
    no AI::MXLoom::Gluon::Mouse;
}

package Labelled {
    use Mouse;
    extends 'AI::MXLoom::Gluon::Block';
    has label => ( is => 'ro', default => 'none' );
}

package Plain { use parent -norequire, 'AI::MXLoom::SGD' }

sub values_of { my ( $object, @names ) = @_; return [ map { $object->$_ } @names ] }

is_deeply values_of( Rated->new, qw(momentum num_update wd hidden) ), [ 0.5, 7, 0, 3 ], 'defaults of arguments and of properties';
is_deeply values_of( Rated->new( in_unit => 'm', wd => 2, clip_gradient => 4 ), qw(unit wd clip_gradient) ), [ 'm', 2, 4 ], q{own attributes beside the base's arguments};
is_deeply values_of( Rated->new( 0.25, in_unit => 'm' ), qw(momentum unit) ), [ 0.25, 'm' ], q{the base's arguments by position};
is_deeply values_of( Rated->new( { momentum => 0.25 } )->new( momentum => 0.75 ), 'momentum' ), [0.75], 'an object makes another';
my $rated = Rated->new( clip_gradient => 4 );
$rated->wd(0.125);
is_deeply [ $rated->AI::MXLoom::Optimizer::wd, exists $rated->{clip_gradient} ], [ 0.125, !1 ], 'a setting is kept in one place';
is_deeply values_of( Counting->new, qw(num_update AI::MXLoom::Optimizer::num_update) ), [ 9, 0 ], 'a property with an accessor of its own is apart';
is_deeply values_of( Plain->new( momentum => 0.25 ), 'momentum' ), [0.25], 'a plain subclass beside them';

is_deeply [ map { values_of( Labelled->new( @{$_} ), qw(label prefix) ) } [ label => undef, prefix => 'a_' ], ['label'], [ 'a_', undef ], [ 'label', label => 1 ] ],
  [ [ undef, 'a_' ], [ 'none', 'label' ], [ 'none', 'a_' ], [ 1, 'label' ] ], q{a pair that begins with an attribute is not the base's arguments};
is( Labelled->new( label => undef )->label, undef, 'even if it could be' );
is_deeply values_of( Sized->new( @{ $_->[0] } ), qw(rows columns) ), $_->[1], 'attributes by position' for (
    [ [],                        [ undef, undef ] ],
    [ [ 1, 2 ],                  [ 1,     2 ] ],
    [ [ 1, columns => 2 ],       [ 1,     2 ] ],
    [ [ 1, prefix => 'a_' ],     [ 1,     undef ] ],
    [ [ { columns => 2 } ],      [ undef, 2 ] ],
    [ [ { a => 1 }, 2 ],         [ { a => 1 }, 2 ] ],
    [ [ columns => 2 ],          [ undef, 2 ] ],
    [ [ 1, 2, prefix => 'a_' ],  [ 1,     2 ] ],
    [ ['rows'],                  [ 'rows', undef ] ],
    [ [ [1] ],                   [ [1],   undef ] ],
);
ok !exists Sized->new->{rows}, 'one that is left out is not set';
like error_of { Sized->new( 1, 2, 3 ) }, qr/takes \(rows columns\) by position/, 'one too many';
ok !Sized->can('has'), 'the keywords can be removed';

my ( $array, $symbol, $code ) = ( mx->nd->ones(1), mx->sym->var('x'), sub { } );
my %FITTING_AND_NOT = (
    Index                  => [ ['own'],                        [ [] ] ],
    DimSize                => [ [ 0, 3 ],                       [ -1, 0.5 ] ],
    Dropout                => [ [ 0, 0.5, 1 ],                  [ -0.5, 1.5, 'a' ] ],
    Shape                  => [ [ [], [ 0, 2 ] ],               [ 1, [-1] ] ],
    Dtype                  => [ [qw(float32 bool)],             [ 'int16', [] ] ],
    Stype                  => [ [qw(default row_sparse)],       ['dense'] ],
    GradReq                => [ [qw(write null)],               ['read'] ],
    PoolType               => [ [qw(max sum)],                  ['min'] ],
    GluonClass             => [ [ mx->nd, mx->sym, ref $array, ref $symbol ], [mx] ],
    NameShape              => [ [ [ a => [1] ] ],               [ [ a => 1 ], [ a => [1], 2 ], 'a' ] ],
    NameShapeOrDataDesc    => [ [ [ a => [1] ], mx->io->DataDesc( a => [1] ) ], [$array] ],
    AcceptableInput        => [ [ 1, [1], $array, bless( [], 'PDL::CCS::Nd' ) ],             [ 'a', $symbol ] ],
    GluonInput             => [ [ $array, $symbol, [] ],        [1] ],
    SymbolOrArrayOfSymbols => [ [ $symbol, [$symbol] ],         [ $array, [$array] ] ],
    Activation             => [ [ $symbol, 'relu', $code ],     [$array] ],
    EvalMetric             => [ [ mx->metric->MSE, 'a', $code ], [undef] ],
    Metric                 => [ [ undef, 'a' ],                 [$array] ],
    Updater                => [ [ mx->optimizer->get_updater( Plain->new ), $code ], ['a'] ],
    Initializer            => [ [ mx->init->One, 'a' ],         [$code] ],
    KVStore                => [ [ mx->kv->create, 'a' ],        [$code] ],
    Optimizer              => [ [ Plain->new, 'a' ],            [$code] ],
);
for my $name ( sort keys %FITTING_AND_NOT ) {
    my ( $type, $fitting, $others ) = ( find_type_constraint($name), @{ $FITTING_AND_NOT{$name} } );
    is_deeply [ map { $type->check($_) ? 1 : 0 } @{$fitting}, @{$others} ], [ (1) x @{$fitting}, (0) x @{$others} ], $name;
}

SKIP: {
    skip 'Function::Parameters is not installed', 2 if !eval { require Function::Parameters };
    my $scaled = eval 'use AI::MXLoom::Function::Parameters; func( DimSize $x, $y ) { $x * ( $y // 2 ) }' or die $@;
    my $method = eval 'use AI::MXLoom::Function::Parameters; method( $x, $y ) { "$self $x" }'             or die $@;
    is_deeply [ $scaled->(3), $scaled->( 3, 4, 5 ), $method->( 'a', 'b' ) ], [ 6, 12, 'a b' ], 'a signature takes any number of arguments';
    like error_of { $scaled->(-1) }, qr/DimSize/, 'and checks their types';
}

done_testing;
