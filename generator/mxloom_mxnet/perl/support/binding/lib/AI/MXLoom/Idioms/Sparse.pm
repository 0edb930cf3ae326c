package AI::MXLoom::Idioms::Sparse;

use v5.26;
use warnings;

use Scalar::Util qw(blessed);

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Call;
use AI::MXLoom::Internal::Encode;
use AI::MXLoom::Internal::PDL;
use AI::MXLoom::Internal::Signature;

my $SPARSE = 'AI::MXLoom::Namespace::Nd::Sparse';

$AI::MXLoom::Internal::Encode::CONVERTER{'PDL::CCS::Nd'} = sub {
    my ($matrix) = @_;
    require AI::MXLoom::Idioms::CCS;
    return $SPARSE->from_csr( $matrix->data, $matrix->indices, $matrix->indptr, [ reverse $matrix->dims ], dtype => $matrix->dtype );
};

sub _constructor {
    my ( $key, $stype ) = @_;
    return sub {
        my ( $next,  @arguments ) = @_;
        my ( $given, $unknown )   = AI::MXLoom::Internal::Signature->of($key)->match(@arguments);
        my $source = delete $given->{arg1};
        return $SPARSE->zeros( $stype, %{$given}, %{$unknown} ) if !defined $source;
        $given->{dtype} //= AI::MXLoom::Internal::PDL::dtype_of($source) if blessed $source && $source->isa('PDL');
        return $next->( $source, %{$given}, %{$unknown} );
    };
}

$AI::MXLoom::Internal::Call::AROUND{'nd.sparse.csr_matrix'}       = _constructor( 'nd.sparse.csr_matrix',       'csr' );
$AI::MXLoom::Internal::Call::AROUND{'nd.sparse.row_sparse_array'} = _constructor( 'nd.sparse.row_sparse_array', 'row_sparse' );

sub AI::MXLoom::Namespace::Nd::Sparse::empty { shift; return $SPARSE->zeros(@_) }

sub AI::MXLoom::Namespace::Nd::Sparse::array {
    my ( undef, @arguments ) = @_;
    my $array = AI::MXLoom->nd->array(@arguments);
    return $array if $array->stype ne 'default';
    return AI::MXLoom::Error->throw( value => 'the source is not sparse; use mx->nd->array' );
}

sub _num_aux { my ($self) = @_; return $self->stype eq 'csr' ? 2 : 1 }

sub aspdlccs {
    my ($self) = @_;
    require AI::MXLoom::Idioms::CCS;
    return $self->aspdl->toccs if $self->stype ne 'csr';
    return AI::MXLoom::Idioms::CCS::from_csr( ( map { $self->$_->aspdl } qw(data indptr indices) ), $self->shape );
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Sparse - sparse arrays and PDL::CCS

=head1 DESCRIPTION

A L<PDL::CCS::Nd> matrix stands for a csr array wherever an array is taken. C<< mx->nd->sparse >> also has C<array>,
which copies a sparse array, and C<empty>. C<csr_matrix> and C<row_sparse_array> make zeros of C<undef> and a shape,
and keep the element type of a PDL.

=head1 METHODS

=head2 aspdlccs

A copy as a L<PDL::CCS::Nd>.

=cut
