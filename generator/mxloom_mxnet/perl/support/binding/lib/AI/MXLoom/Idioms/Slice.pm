package AI::MXLoom::Idioms::Slice;

use v5.26;
use warnings;

use parent -norequire, 'AI::MXLoom::NDArray';

use List::Util   qw(all pairmap);
use Scalar::Util qw(blessed looks_like_number);

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arithmetic;
use AI::MXLoom::Internal::Call;

# The runtime has only contiguous views. This proxy emulates the others: each use reads the elements
# again, and each change is written back.

sub _in_place {
    my ($operation) = @_;
    return sub {
        my ( $self, $other ) = @_;
        my $copy = $self->sever;
        AI::MXLoom::Internal::Call::method( 'NDArray.combine_in_place', $copy, $operation, $other );
        $self->assign($copy);
        return $self;
    };
}

use overload
  q{""} => sub { q{} . $_[0]->sever },
  pairmap { ( "$a=" => _in_place($b) ) } %AI::MXLoom::Idioms::Arithmetic::OPERATIONS;

push @AI::MXLoom::Internal::Encode::BEFORE_SENDING, sub {
    my ($slice) = @_;
    return $slice if ref $slice ne __PACKAGE__;
    my $copy = $slice->sever;

    # Any argument may be written to, as `out` and an optimizer's weight are.
    if ( my $after = $AI::MXLoom::Internal::Encode::AFTER_CALL ) {
        my $before = $copy->to_array->bytes;
        push @{$after}, sub { $slice->assign($copy) if $copy->to_array->bytes ne $before };
    }
    return $copy;
};

# What `slice` gives, and the subscripts that select it.
sub of {
    my ( $whole, @ranges ) = @_;
    my $shape = $whole->shape;
    if ( @ranges == 1 && ref $ranges[0] eq 'ARRAY' && ref $ranges[0][0] && !_is_scalar( $ranges[0][0] ) ) {
        my @indices = map { AI::MXLoom->nd->array( $_, ctx => $whole->context, dtype => 'int64' ) } @{ $ranges[0] };
        return ( AI::MXLoom::Internal::Call::method( 'NDArray.get_at', $whole, \@indices ), \@indices );
    }
    _refuse( value => 'expected 1 to ' . @{$shape} . ' ranges, but got ' . @ranges ) if !@ranges || @ranges > @{$shape};
    my @subscripts = map { _subscript( $ranges[$_], $_, $shape->[$_] ) } keys @ranges;
    my $is_one_run = @subscripts == 1 && !defined $subscripts[0][2];
    return ( $is_one_run ? $whole->_part( \@subscripts ) : _part( $whole, \@subscripts ), \@subscripts );
}

sub sever {
    my ($self) = @_;
    return AI::MXLoom::Internal::Call::method( 'NDArray.get_at', @{$self}{qw(whole subscripts)} )->copy;
}

sub assign {
    my ( $self, @value ) = @_;
    return $self->{whole}->set_at( $self->{subscripts}, $value[-1] );
}

sub set_at {
    my ( $self, @arguments ) = @_;
    my $copy = $self->sever;
    $copy->set_at(@arguments);
    return $self->assign($copy);
}

# The read has to be recorded, though the recording in which the view was taken may have ended.
sub backward {
    my ( $self, @arguments ) = @_;
    my $head = do { local $AI::MXLoom::Internal::Call::SCOPE = $self->{scope}; $self->sever };
    return $head->backward(@arguments);
}

sub attach_grad { return _refuse( value => 'a view has no gradient of its own; attach one to a copy' ) }

sub _part {
    my ( $whole, $subscripts ) = @_;
    return bless { whole => $whole, subscripts => $subscripts, scope => $AI::MXLoom::Internal::Call::SCOPE }, __PACKAGE__;
}

sub _subscript {
    my ( $range, $axis, $length ) = @_;
    return [ 0, $length, undef ] if defined $range && !ref $range && $range eq 'X';
    my @numbers = map { _is_scalar($_) ? $_->sclr : $_ } ref $range eq 'ARRAY' ? @{$range} : $range;
    if ( !@numbers || @numbers > 3 || !all { !ref && looks_like_number($_) && $_ == int } @numbers ) {
        _refuse( type => "axis $axis needs an index, 'X' or [ first, last, step ]" );
    }
    my ( $first, $final ) = map { _position( $_, $axis, $length ) } $numbers[0], $numbers[1] // $numbers[0];
    my $step = int( $numbers[2] // 1 ) || 1;
    _refuse( value => "on axis $axis, steps of $step do not lead from $first to $final" ) if ( $final - $first ) * $step < 0;
    return [ $first, $final + 1, $step == 1 ? undef : $step ] if $step > 0;
    return [ $first, $final ? $final - 1 : undef, $step ];
}

sub _position {
    my ( $index, $axis, $length ) = @_;
    _refuse( index => "$index is outside axis $axis, of length $length" ) if $index >= $length || $index < -$length;
    return int( $index < 0 ? $index + $length : $index );
}

sub _is_scalar { my ($value) = @_; return blessed $value && $value->isa('PDL') && !$value->ndims }

sub _refuse {
    my ( $kind, $cause ) = @_;
    return AI::MXLoom::Error->throw( $kind => "slice: $cause" );
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Slice - a view of ranges along several axes

=head1 DESCRIPTION

L<AI::MXLoom::Idioms::NDArray/slice> gives it, and it is an L<AI::MXLoom::NDArray>. It shows the present
elements of its array. Assigning to it or to a part of it, changing it in place and passing it as C<out> write
through. C<reshape> and C<detach> give copies.

=head1 METHODS

=head2 sever

A copy of its elements.

=cut
