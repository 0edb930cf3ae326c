package AI::MXLoom::Engine;

use v5.26;
use warnings;

my $bulk_size = 0;

sub set_bulk_size {
    my ( undef, $size ) = @_;
    my $before = $bulk_size;
    $bulk_size = $size;
    return $before;
}

sub bulk { my ( undef, undef, $code ) = @_; return $code->() }

1;

__END__

=head1 NAME

AI::MXLoom::Engine - C<< mx->engine >>

=head1 DESCRIPTION

MXNet queues operators in bulks. Here each runs at once, so the size changes nothing.

=head1 FUNCTIONS

=head2 bulk

    mx->engine->bulk( $size, sub { ... } )

Runs the code.

=head2 set_bulk_size

Returns the size that was set before.

=cut
