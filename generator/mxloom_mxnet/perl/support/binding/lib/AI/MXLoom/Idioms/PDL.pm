package AI::MXLoom::Idioms::PDL;

use v5.26;
use warnings;

use PDL;

use AI::MXLoom::Internal::PDL;

{
    my $element_at = PDL->can('at');
    no warnings qw(once redefine);
    *PDL::at = sub {
        my ( $pdl, @position ) = @_;
        goto &{$element_at} if @position != 1 || $pdl->ndims < 2;
        return $pdl->slice( join q{,}, (q{:}) x ( $pdl->ndims - 1 ), "($position[0])" );
    };
}

sub PDL::dtype { my ($pdl) = @_; return AI::MXLoom::Internal::PDL::dtype_of($pdl) }
sub PDL::len   { my ($pdl) = @_; return $pdl->dim(-1) }
sub PDL::tocsr { my ($pdl) = @_; require AI::MXLoom::Idioms::CCS; return $pdl->toccs }
sub PDL::tocoo { my ($pdl) = @_; return $pdl->tocsr->tocoo }

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::PDL - methods that PDL gains

=head1 DESCRIPTION

L<AI::MXLoom::Base> and C<aspdl> load it, for the whole program.

=head1 METHODS

=head2 at

Given one index on a matrix, which PDL itself refuses, it returns that row as a PDL.

=head2 dtype, len

The element type and the length of the first axis, as an array of the same data has them.

=head2 tocsr, tocoo

The matrix in a sparse form; see L<AI::MXLoom::Idioms::CCS>.

=cut
