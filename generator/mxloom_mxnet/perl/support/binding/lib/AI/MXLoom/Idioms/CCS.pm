package AI::MXLoom::Idioms::CCS;

use v5.26;
use warnings;

use AI::MXLoom::Idioms::PDL;
use PDL::CCS::Nd;

use AI::MXLoom::Error;

sub from_csr {
    my ( $data, $indptr, $indices, $shape ) = @_;
    my @dims = reverse @{$shape};

    # PDL::CCS cannot be made from no entries.
    return _without_entries( $data->type, @dims ) if $data->isempty;
    my $ends = $indptr->indx;
    my $rows = ( $ends->slice('1:-1') - $ends->slice('0:-2') )->rld( PDL->sequence( PDL::indx(), $shape->[0] ) );
    return PDL::CCS::Nd->newFromWhich( $indices->indx->cat($rows)->transpose, $data, pdims => \@dims, missing => 0 );
}

sub _without_entries {
    my ( $type, @dims ) = @_;
    return PDL::CCS::Nd->newFromWhich( PDL->zeroes( PDL::indx(), 2, 1 ), PDL->zeroes( $type, 1 ), pdims => \@dims, missing => 0 )->recode;
}

sub PDL::CCS::Nd::tocoo {
    my ($matrix) = @_;
    $matrix->ndims == 2 or AI::MXLoom::Error->throw( value => 'a sparse matrix has 2 dimensions, not ' . $matrix->ndims );
    $matrix->missing == 0 or AI::MXLoom::Error->throw( value => 'the missing value of a sparse matrix must be 0' );
    my ( $columns, $rows ) = map { $matrix->whichND->slice("($_)") } 0, 1;
    my %parts = ( data => $matrix->whichVals, row => $rows, col => $columns );
    if ( !$rows->isempty ) {
        my $order = ( $rows * $matrix->dim(0) + $columns )->qsorti;
        $_ = $_->index($order)->sever for values %parts;
    }
    return bless \%parts, 'AI::MXLoom::COO::Nd';
}

sub PDL::CCS::Nd::data    { my ($matrix) = @_; return $matrix->tocoo->data }
sub PDL::CCS::Nd::indices { my ($matrix) = @_; return $matrix->tocoo->col }
sub PDL::CCS::Nd::dtype   { my ($matrix) = @_; return $matrix->whichVals->dtype }

sub PDL::CCS::Nd::indptr {
    my ($matrix) = @_;
    my ( $rows, $counts ) = ( $matrix->tocoo->row, PDL->zeroes( PDL::indx(), $matrix->dim(1) + 1 ) );
    PDL::indadd( PDL->ones( PDL::indx(), $rows->nelem ), $rows + 1, $counts ) if !$rows->isempty;
    return $counts->cumusumover;
}

package AI::MXLoom::COO::Nd {
    sub data { my ($self) = @_; return $self->{data} }
    sub row  { my ($self) = @_; return $self->{row} }
    sub col  { my ($self) = @_; return $self->{col} }
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::CCS - the parts of a PDL::CCS matrix

=head1 DESCRIPTION

A L<PDL::CCS::Nd> of two dimensions gains C<data>, C<indices>, C<indptr> and C<dtype>, as a csr array has them.
C<tocoo> gives an object with C<data>, C<row> and C<col>.

=cut
