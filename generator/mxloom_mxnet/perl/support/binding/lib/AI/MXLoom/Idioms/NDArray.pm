package AI::MXLoom::Idioms::NDArray;

use v5.26;
use warnings;

use List::Util   ();
use Scalar::Util ();

use AI::MXLoom::Idioms::Arithmetic;
use AI::MXLoom::Idioms::Operators;
use AI::MXLoom::Internal::Call;

sub _in_place {
    my ($operation) = @_;
    return sub {
        my ( $self, $other ) = @_;
        AI::MXLoom::Internal::Call::method( 'NDArray.combine_in_place', $self, $operation, $other );
        return $self;
    };
}

sub _comparison {
    my ($operation) = @_;
    my $combine = AI::MXLoom::Idioms::Arithmetic::combiner( 'NDArray.combine', $operation );
    return sub {
        my $result = $combine->(@_);
        $result->{_is_comparison} = 1;
        return $result;
    };
}

use overload
  AI::MXLoom::Idioms::Arithmetic::overloads('NDArray.combine'),
  ( List::Util::pairmap { ( "$a=" => _in_place($b) ) } %AI::MXLoom::Idioms::Arithmetic::OPERATIONS ),
  ( List::Util::pairmap { ( $a => _comparison($b) ) } %AI::MXLoom::Idioms::Arithmetic::COMPARISONS ),
  '.='     => sub { $_[0]->assign( $_[1] ); $_[0] },
  '='      => sub { $_[0] },
  '0+'     => sub { $_[0]->asscalar },
  '@{}'    => sub { tie my @rows, 'AI::MXLoom::Idioms::NDArray::Rows', $_[0]; \@rows },
  bool     => sub { !$_[0]{_is_comparison} || List::Util::all { $_ } @{ $_[0]->to_array->elements } },
  fallback => 1;

sub len    { my ($self) = @_; return $self->shape->[0] }
sub aslist { my ($self) = @_; return $self->to_array->aslist }

sub aspdl {
    my ($self) = @_;
    my $packed = $self->to_array;
    return $packed->dtype eq 'float16' ? $self->astype('float32')->aspdl : $packed->_into_pdl;
}

sub _fresh_grad { return AI::MXLoom::Internal::Call::accessor( 'NDArray.has_fresh_grad', @_ ) }

sub AUTOLOAD { return AI::MXLoom::Idioms::Operators::call( AI::MXLoom->nd, our $AUTOLOAD =~ s/.*:://r, @_ ) }

# Perl skips an empty destructor, and without one it would call AUTOLOAD.
sub DESTROY { }

# So that `$x->copy += 1` compiles.
sub copy : lvalue {
    my $copy = AI::MXLoom::Internal::Call::method( 'NDArray.copy', @_ );
    return $copy;
}

sub at : lvalue {
    my ( $self, @subscripts ) = @_;
    return _assignable( $self->_part( \@subscripts ), $self, \@subscripts );
}

sub slice : lvalue {
    my ( $self, @ranges ) = @_;
    if ( !ref $self || List::Util::any { ref eq 'HASH' || !ref && ( $_ // q{} ) =~ /\A(?:begin|end|step)\z/ } @ranges ) {
        my $copy = AI::MXLoom::Internal::Call::method( 'NDArray.slice', $self, @ranges );
        return $copy;
    }
    require AI::MXLoom::Idioms::Slice;
    my ( $part, $subscripts ) = AI::MXLoom::Idioms::Slice::of( $self, @ranges );
    return _assignable( $part, $self, $subscripts );
}

sub _part { return AI::MXLoom::Internal::Call::method( 'NDArray.get_at', @_ ) }

# Some subscripts give a copy, so an assignment has to be written back.
sub _assignable : lvalue {
    my @parts = @_;
    tie my $place, 'AI::MXLoom::Idioms::NDArray::Part', @parts;
    return $place;
}

sub set_at { return AI::MXLoom::Internal::Call::method( 'NDArray.set_at', @_ ) }

package AI::MXLoom::Idioms::NDArray::Part {
    sub TIESCALAR { my ( $class, @parts ) = @_; return bless \@parts, $class }
    sub FETCH     { my ($self) = @_; return $self->[0] }

    sub STORE {
        my ( $self, $value ) = @_;
        my ( $part, $whole, $subscripts ) = @{$self};

        # After `.=` or `+=`, a slice has written itself back.
        return if ref $value eq 'AI::MXLoom::Idioms::Slice' && Scalar::Util::refaddr($value) == Scalar::Util::refaddr($part);
        return $whole->set_at( $subscripts, $value );
    }
}

package AI::MXLoom::Idioms::NDArray::Rows {
    sub TIEARRAY  { my ( $class, $whole ) = @_; return bless { whole => $whole, length => $whole->len }, $class }
    sub FETCHSIZE { my ($self) = @_; return $self->{length} }
    sub EXISTS    { my ( $self, $index ) = @_; return $index < $self->{length} }

    # A loop's variable is fetched at each use, and must give the same object.
    sub FETCH {
        my ( $self, $index ) = @_;
        return $self->EXISTS($index) ? $self->{rows}{$index} //= $self->{whole}->_part( [$index] ) : undef;
    }

    sub STORE {
        my ( $self, $index, $value ) = @_;
        return $self->{whole}->set_at( [$index], $value );
    }
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::NDArray - Perl's operators and conversions for arrays

=head1 OPERATORS

C<+ - * / % **>, the numeric comparisons, C<abs sqrt exp log sin cos atan2> and negation work element by element
and give a new array. C<+=> and its kin change the array in place, and C<.=> assigns to its elements.
C<@$array> is the list of its rows, which can be assigned to.

An array is true, like any reference. The result of a comparison is true if it holds for every element.

=head1 METHODS

Every function of C<< mx->nd >> is one too; see L<AI::MXLoom::Idioms::Operators>.

=head2 at

    $array->at( 1, [ 0, 2 ] )
    $array->at(1) = 5

The part that the subscripts select, one for each axis: an index, C<[ $start, $stop, $step ]> (without
C<$stop>; any may be C<undef>), an array of indices, C<'ellipsis'> or C<'new_axis'>. It can be assigned to.

=head2 slice

    $array->slice( [ 0, 1 ], 'X', -1 ) .= 0
    $array->slice( [ \@rows, \@columns ] )
    $array->slice( begin => [ 0, 1 ], end => [ 2, 3 ] )

A view, with one range for each axis: C<[ $first, $last, $step ]>, which includes C<$last>; one index; or
C<'X'> for all. Every axis is kept. See L<AI::MXLoom::Idioms::Slice>.

One list that holds the indices for each axis gives a copy of those elements, which can be assigned to. With
names, it is the operator.

=head2 set_at

    $array->set_at( \@subscripts, $value )

Assigns to such a part without reading it.

=head2 len

The length of the first axis.

=head2 aslist

The elements as nested array references.

=head2 aspdl

A copy as a PDL, with the dimensions reversed. See L<AI::MXLoom::PackedArray/aspdl>.

=cut
