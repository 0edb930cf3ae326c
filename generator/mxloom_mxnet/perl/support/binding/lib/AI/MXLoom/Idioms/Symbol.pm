package AI::MXLoom::Idioms::Symbol;

use v5.26;
use warnings;

use AI::MXLoom::Idioms::Arithmetic;
use AI::MXLoom::Idioms::Operators;
use AI::MXLoom::Internal::Call;

use overload
  AI::MXLoom::Idioms::Arithmetic::overloads('Symbol.combine'),
  '@{}'    => sub { my ($self) = @_; [ map { $self->output($_) } 0 .. $self->num_outputs - 1 ] },
  fallback => 1;

# A hash is passed as a copy, so the new buffers must be copied back to the caller's.
$AI::MXLoom::Internal::Call::RESULT{'Symbol.simple_bind'} = sub {
    my ( $executor, $given ) = @_;
    %{ $given->{shared_buffer} } = %{ $executor->shared_buffer } if $given->{shared_buffer};
    return $executor;
};

sub deepcopy { my ($self) = @_; require Storable; return Storable::dclone($self) }
sub at       { my ( $self, $position ) = @_; return $self->output( 0 + $position ) }

sub AUTOLOAD { return AI::MXLoom::Idioms::Operators::call( AI::MXLoom->sym, our $AUTOLOAD =~ s/.*:://r, @_ ) }

# Perl skips an empty destructor, and without one it would call AUTOLOAD.
sub DESTROY { }

sub eval {
    my ( $self, @arguments ) = @_;
    for my $name ( grep { ref $arguments[ $_ + 1 ] eq 'HASH' } keys @arguments ) {
        $arguments[$name] = 'inputs' if ( $arguments[$name] // q{} ) eq 'args';
    }
    return AI::MXLoom::Internal::Call::method( 'Symbol.eval', $self, @arguments );
}

sub slice {
    my ( $self, @arguments ) = @_;
    return AI::MXLoom::Internal::Call::method( 'Symbol.slice', @_ ) if @arguments != 1 || ref $arguments[0];
    return $self->output( $arguments[0] =~ /\A-?[0-9]+\z/ ? 0 + $arguments[0] : $arguments[0] );
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Symbol - Perl's operators for symbols

=head1 OPERATORS

C<+ - * / % **>, the numeric comparisons, C<abs sqrt exp log sin cos atan2> and negation add a node to the graph.
C<@$symbol> is the list of its outputs.

=head1 METHODS

Every function of C<< mx->sym >> is one too; see L<AI::MXLoom::Idioms::Operators>.

=head2 at

The output at a position.

=head2 deepcopy

A copy of the graph.

=head2 eval

    $symbol->eval( args => { a => $array } )

The inputs may also be given as C<args>.

=head2 slice

    $symbol->slice('fc1_output')

With a lone name or position, that output. Otherwise it is the operator.

=cut
