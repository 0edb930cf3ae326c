package AI::MXLoom::CachedOp;

use v5.26;
use warnings;

use overload '&{}' => sub { my ($self) = @_; sub { $self->call(@_) } }, fallback => 1;

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;

sub new {
    my ( $class, $symbol ) = @_;
    my $internals = $symbol->get_internals;
    my @inputs    = map { $internals->output($_) } @{ $symbol->list_inputs };
    return bless { block => AI::MXLoom->gluon->SymbolBlock( $symbol, \@inputs ) }, $class;
}

sub call {
    my ( $self, @inputs ) = @_;
    my $out     = AI::MXLoom::Idioms::Arguments::take( \@inputs, 'out' );
    my @outputs = $self->{block}->(@inputs);
    if ($out) {
        my @targets = ref $out eq 'ARRAY' ? @{$out} : $out;
        @targets == @outputs or AI::MXLoom::Error->throw( value => 'the graph has ' . @outputs . ' outputs, but out has ' . @targets );
        @outputs = map { $outputs[$_]->copyto( $targets[$_] ) } keys @outputs;
    }
    return @outputs == 1 ? $outputs[0] : \@outputs;
}

1;

__END__

=head1 NAME

AI::MXLoom::CachedOp - a symbol that is called like an operator

=head1 SYNOPSIS

    my $output = mx->nd->CachedOp($symbol)->( @arrays, out => $target );

=head1 DESCRIPTION

The arrays are in the order of C<list_inputs>. Several outputs come as an array reference.

=cut
