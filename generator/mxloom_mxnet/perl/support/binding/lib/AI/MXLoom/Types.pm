package AI::MXLoom::Types;

use v5.26;
use warnings;

use Mouse::Util::TypeConstraints;

use AI::MXLoom ();

sub _define {
    my ( $name, $parent, $check ) = @_;
    subtype( $name, as($parent), $check ? where { $check->() } : () ) if !find_type_constraint($name);
    return;
}

sub _one_of {
    my ( $name, @words ) = @_;
    my %is_word = map { $_ => 1 } @words;
    return _define( $name, 'Str', sub { $is_word{$_} } );
}

my ( $array, $symbol ) = map { "AI::MXLoom::$_" } qw(NDArray Symbol);
find_type_constraint($_) or class_type($_) for 'PDL', 'PDL::CCS::Nd',
  map { "AI::MXLoom::$_" } qw(NDArray Symbol DataDesc EvalMetric Initializer KVStore Optimizer Updater);

_define( Index   => 'Int' );
_define( DimSize => 'Int', sub { $_ >= 0 } );
_define( Dropout => 'Num', sub { $_ >= 0 && $_ <= 1 } );
_define( Shape   => 'ArrayRef[DimSize]' );
_one_of( Dtype      => qw(float32 float64 float16 uint8 int8 int32 int64 bool) );
_one_of( Stype      => qw(default csr row_sparse) );
_one_of( GradReq    => qw(write add null) );
_one_of( PoolType   => qw(max avg sum) );
_one_of( GluonClass => AI::MXLoom->nd, AI::MXLoom->sym, $array, $symbol );
_define( NameShape              => 'ArrayRef', sub { @{$_} == 2 && ref $_->[1] } );
_define( NameShapeOrDataDesc    => 'NameShape|AI::MXLoom::DataDesc' );
_define( AcceptableInput        => "Num|PDL|PDL::CCS::Nd|$array|ArrayRef" );
_define( GluonInput             => "$array|$symbol|ArrayRef" );
_define( SymbolOrArrayOfSymbols => "$symbol|ArrayRef[$symbol]" );
_define( Activation             => "$symbol|Str|CodeRef" );
_define( EvalMetric             => 'AI::MXLoom::EvalMetric|Str|CodeRef' );
_define( Metric                 => 'Maybe[EvalMetric]' );
_define( Updater                => 'AI::MXLoom::Updater|CodeRef' );
_define( $_                     => "AI::MXLoom::$_|Str" ) for qw(Initializer KVStore Optimizer);

1;

__END__

=head1 NAME

AI::MXLoom::Types - Mouse's names for the library's values

=head1 DESCRIPTION

It defines C<Index>, C<DimSize>, C<Shape>, C<Dropout>, C<Dtype>, C<Stype>, C<GradReq>, C<PoolType>, C<GluonClass>,
C<GluonInput>, C<AcceptableInput>, C<NameShape>, C<NameShapeOrDataDesc>, C<SymbolOrArrayOfSymbols>, C<Activation>,
C<EvalMetric>, C<Metric>, C<Initializer>, C<KVStore>, C<Optimizer> and C<Updater>, unless the program already has.
Extending one of the library's classes with Mouse loads it, and so does a type in a signature.

=cut
