package AI::MXLoom::Base;

use v5.26;
use warnings;

use Exporter   ();
use List::Util qw(first product);
use Symbol     ();

use AI::MXLoom ();
use AI::MXLoom::Idioms::Lists;

use constant {
    DTYPE_STR_TO_MX        => { float32 => 0, float64 => 1, float16 => 2, uint8 => 3, int32 => 4, int8 => 5, int64 => 6 },
    DTYPE_MX_TO_PERL       => { float32 => 'f', float64 => 'd', float16 => 'S', uint8 => 'C', int32 => 'l', int8 => 'c', int64 => 'q' },
    GRAD_REQ_MAP           => { null      => 0,  write   => 1, add        => 3 },
    STORAGE_TYPE_STR_TO_ID => { undefined => -1, default => 0, row_sparse => 1, csr => 2 },
    STORAGE_AUX_TYPES      => { row_sparse => ['int64'], csr => [ 'int64', 'int64' ] },
    STORAGE_TYPE_UNDEFINED  => -1,
    STORAGE_TYPE_DEFAULT    => 0,
    STORAGE_TYPE_ROW_SPARSE => 1,
    STORAGE_TYPE_CSR        => 2,
};
use constant {
    DTYPE_MX_TO_STR        => { reverse %{ +DTYPE_STR_TO_MX } },
    STORAGE_TYPE_ID_TO_STR => { reverse %{ +STORAGE_TYPE_STR_TO_ID } },
};

## no critic (ProhibitAutomaticExportation)
our @EXPORT = qw(
  enumerate zip assert product bisect_left as_array pdl_shuffle ascsr rand_sparse
  DTYPE_STR_TO_MX DTYPE_MX_TO_STR DTYPE_MX_TO_PDL DTYPE_PDL_TO_MX DTYPE_MX_TO_PERL GRAD_REQ_MAP
  STORAGE_TYPE_UNDEFINED STORAGE_TYPE_DEFAULT STORAGE_TYPE_ROW_SPARSE STORAGE_TYPE_CSR
  STORAGE_TYPE_STR_TO_ID STORAGE_TYPE_ID_TO_STR STORAGE_AUX_TYPES
);
## use critic
our @EXPORT_OK = qw(pzeros pones pceil digitize hash array_index range);

my $HAS_PDL = eval { require AI::MXLoom::Idioms::PDL; 1 };

sub import {
    my $caller = caller;
    if ($HAS_PDL) {

        # PDL exports to the package that its `use` is compiled in.
        eval "package $caller; use PDL; 1" or die $@;    ## no critic (ProhibitStringyEval)

        # While subroutines of these names exist, Perl cannot parse `blessed $x and ...`.
        delete @{ *{ Symbol::qualify_to_ref("${caller}::") } }{qw(and or)};
        @_ = grep { !/\A(?:pdl|cat|dog|svd)\z/ } @_;
    }
    goto &Exporter::import;
}

sub enumerate { goto &AI::MXLoom::Idioms::Lists::enumerate }
sub zip       { goto &AI::MXLoom::Idioms::Lists::zip }
sub assert    { goto &AI::MXLoom::Idioms::Lists::assert }

sub as_array { my ($value) = @_; return ref $value eq 'ARRAY' ? $value : [$value] }

sub bisect_left {
    my ( $sorted, $value, $low, $high ) = @_;
    ( $low, $high ) = ( $low // 0, $high // scalar @{$sorted} );
    while ( $low < $high ) {
        my $middle = ( $low + $high ) >> 1;
        if   ( $sorted->[$middle] < $value ) { $low  = $middle + 1 }
        else                                 { $high = $middle }
    }
    return $low;
}

sub digitize    { my ( $value, $edges ) = @_; return scalar grep { $_ <= $value } @{$edges} }
sub array_index { my ( $wanted, $items ) = @_; return first { $items->[$_] eq $wanted } keys @{$items} }

# Not Perl's own hash function, whose seed differs in each run.
sub hash {
    my ($text) = @_;
    require Digest::MD5;
    utf8::encode($text);
    return unpack 'N', Digest::MD5::md5($text);
}

sub range {
    my ( $start, $stop, $step ) = @_;
    require POSIX;
    $step //= 1;
    return map { $start + $_ * $step } 0 .. POSIX::ceil( ( $stop - $start ) / $step ) - 1;
}

sub pzeros { return PDL->zeroes(@_) }
sub pones  { return PDL->ones(@_) }
sub pceil  { my ($value) = @_; return PDL->topdl($value)->ceil }

sub pdl_shuffle {
    my ( $pdl, $order ) = @_;
    return $pdl->dice_axis( $pdl->ndims - 1, $order // [ List::Util::shuffle( 0 .. $pdl->len - 1 ) ] );
}

sub ascsr { require AI::MXLoom::Idioms::CCS; goto &AI::MXLoom::Idioms::CCS::from_csr }

sub rand_sparse {
    my ( $rows, $columns, $density, $dtype, $format ) = @_;
    require AI::MXLoom::TestUtils::Random;
    my $matrix = AI::MXLoom::TestUtils::Random::rand_ndarray( [ $rows, $columns ], 'csr', $density, $dtype )->aspdlccs;
    return ( $format // 'csr' ) eq 'coo' ? $matrix->tocoo : $matrix;
}

# PDL's numbers for its types differ between its versions.
sub DTYPE_MX_TO_PDL : prototype() {
    my %type_of = map { $_ => AI::MXLoom->nd->zeros( 1, dtype => $_ )->aspdl->get_datatype } keys %{ +DTYPE_STR_TO_MX };
    return { %type_of, map { DTYPE_STR_TO_MX->{$_} => $type_of{$_} } keys %type_of };
}

sub DTYPE_PDL_TO_MX : prototype() {
    my $type_of = DTYPE_MX_TO_PDL;
    return { map { $type_of->{$_} => DTYPE_STR_TO_MX->{$_} } grep { $_ ne 'float16' } keys %{ +DTYPE_STR_TO_MX } };
}

1;

__END__

=head1 NAME

AI::MXLoom::Base - small helpers, and PDL's functions

=head1 DESCRIPTION

If PDL is installed, this exports what C<use PDL> exports, and loads L<AI::MXLoom::Idioms::PDL>. It also exports MXNet's
codes for element types, storage types and gradient requests, as constants such as C<DTYPE_STR_TO_MX>,
C<STORAGE_TYPE_STR_TO_ID> and C<GRAD_REQ_MAP>.

=head1 EXPORTED BY DEFAULT

=over

=item C<zip( \@names, \@arrays )>

A list of the lists' items, position by position, as far as the shortest goes. With code as the first
argument, it calls that with each position's items.

=item C<enumerate( \@items )>

A list of C<[ $index, $item ]>. It takes further lists, or code first, as C<zip> does.

=item C<assert( $condition, $message )>

Dies unless the condition holds.

=item C<product(@numbers)>, C<as_array($value)>

Their product; and an array reference, of the one value unless it is one already.

=item C<bisect_left( \@sorted, $value )>

The position of the first item that is not less than the value.

=item C<pdl_shuffle( $pdl, \@order )>

The PDL with its last dimension in this order, or in a random one.

=item C<ascsr( $data, $indptr, $indices, $shape )>, C<rand_sparse( $rows, $columns, $density, $dtype )>

A L<PDL::CCS::Nd> of these parts, or a random one.

=back

=head1 EXPORTED ON REQUEST

=over

=item C<pzeros>, C<pones>, C<pceil>

PDL's C<zeroes>, C<ones> and C<ceil>.

=item C<digitize( $value, \@edges )>

The number of edges that are at most the value.

=item C<hash($text)>

A number of 32 bits, which is the same in each run.

=item C<array_index( $text, \@items )>

The first position of the text.

=item C<range( $start, $stop, $step )>

The numbers up to C<$stop>, without it.

=back

=cut
