package AI::MXLoom::Idioms::Operators;

use v5.26;
use warnings;

use Scalar::Util qw(blessed);

use AI::MXLoom::Error;
use AI::MXLoom::Idioms::Arguments;
use AI::MXLoom::Internal::Call;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

my ( $ND, $SYM ) = map { "AI::MXLoom::Namespace::$_" } qw(Nd Sym);

$AI::MXLoom::Internal::Call::NAMESPACE_OF{'AI::MXLoom::NDArray'} = $ND;
$AI::MXLoom::Internal::Call::NAMESPACE_OF{'AI::MXLoom::Symbol'}  = $SYM;

sub _is_operator {
    my ($name) = @_;
    state $known = { map { $_ => 1 } @{ AI::MXLoom::Internal::Call::function( 'operator.operator_names', undef ) } };
    return $known->{$name};
}

sub _by_name {
    my ( $namespace, $operator, @arguments ) = @_;
    my ( @inputs, %settings );
    push @inputs, shift @arguments while blessed $arguments[0];
    @arguments = %{ $arguments[0] } if @arguments == 1 && ref $arguments[0] eq 'HASH';
    AI::MXLoom::Error->throw( type => "$operator takes its inputs, and then pairs of name and value" ) if @arguments % 2;
    %settings = @arguments;
    push @inputs, delete $settings{data} // ();
    return AI::MXLoom::Internal::Call::function( 'sym.operator_node', undef, $operator, \@inputs, \%settings ) if $namespace eq $SYM;
    my $out = delete $settings{out};
    return AI::MXLoom::Internal::Call::function( 'nd.apply_operator', undef, $operator, \@inputs, \%settings, $out );
}

# A function of the namespace, as a method of its class or of its first argument.
sub call {
    my ( $namespace, $name, $invocant, @arguments ) = @_;
    unshift @arguments, $invocant if ref $invocant;
    return $namespace->$name(@arguments)              if $namespace->can($name);
    return _by_name( $namespace, $name, @arguments ) if _is_operator($name);
    return AI::MXLoom::Error->throw( type => sprintf q{Can't locate object method "%s" via package "%s"}, $name, ref $invocant || $invocant );
}

sub AI::MXLoom::Namespace::Nd::AUTOLOAD  { return call( $ND,  $AI::MXLoom::Namespace::Nd::AUTOLOAD =~ s/.*:://r, @_ ) }
sub AI::MXLoom::Namespace::Sym::AUTOLOAD { return call( $SYM, $AI::MXLoom::Namespace::Sym::AUTOLOAD =~ s/.*:://r, @_ ) }

sub _histogram {
    my ( $namespace, @arguments ) = @_;
    my %given = AI::MXLoom::Idioms::Arguments::named( 'histogram', 3, [ a => REQUIRED, bins => 10, range => undef ], @arguments );
    my ( $values, $bins, $range ) = @given{qw(a bins range)};
    return _by_name( $namespace, '_histogram', $values, $bins ) if ref $bins;
    $range //= [ map { $_->asscalar } $values->min, $values->max ] if $namespace eq $ND;
    $range or AI::MXLoom::Error->throw( value => 'histogram: a number of bins needs a range' );
    return _by_name( $namespace, '_histogram', $values, bin_cnt => $bins, range => $range );
}

sub AI::MXLoom::Namespace::Nd::histogram  { shift; return _histogram( $ND,  @_ ) }
sub AI::MXLoom::Namespace::Sym::histogram { shift; return _histogram( $SYM, @_ ) }

sub AI::MXLoom::Namespace::Nd::moveaxis {
    my ( undef, $array, @ends ) = @_;
    my @axes = 0 .. $array->ndim - 1;
    if ( @ends != 2 || grep { $_ >= @axes || $_ < -@axes } @ends ) {
        AI::MXLoom::Error->throw( value => 'moveaxis takes a source and a destination among ' . @axes . " axes, not (@ends)" );
    }
    my ( $source, $destination ) = map { $_ % @axes } @ends;
    splice @axes, $destination, 0, splice @axes, $source, 1;
    return $array->transpose( axes => \@axes );
}

# Perl's `atan2` on arrays or symbols.
sub arctangent {
    my ( $self, $other, $swapped ) = @_;
    return $self->_npi_arctan2($other) if ref $other;
    return $swapped ? $self->_npi_rarctan2_scalar( scalar => $other ) : $self->_npi_arctan2_scalar( scalar => $other );
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Operators - every operator as a method

=head1 DESCRIPTION

    AI::MXLoom::NDArray->zeros( [ 2, 3 ] );
    $x->maximum($y);
    mx->sym->_square_sum( $weight, axis => 1 );

Each function of C<< mx->nd >> is also a class method of L<AI::MXLoom::NDArray>, and a method of the array that is its
first argument. The same goes for symbols. An operator that has no page is called by its name in graphs, with its inputs
by position and its settings by name.

=head1 FUNCTIONS

=head2 histogram

    my ( $counts, $edges ) = @{ mx->nd->histogram( $x, bins => 10, range => [ 0, 1 ] ) };

C<bins> is their number, or an array of their edges. For an array, the range defaults to that of its values.

=head2 moveaxis

    $x->moveaxis( $source, $destination )

A copy with one axis in a new place, and the others in their order.

=cut
