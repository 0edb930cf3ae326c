package AI::MXLoom::Idioms::Arithmetic;

use v5.26;
use warnings;

# The overloads that arrays and symbols share.

use AI::MXLoom::Internal::Call;

our %OPERATIONS = ( '+' => 'add', '-' => 'subtract', '*' => 'multiply', '/' => 'divide', '%' => 'modulo', '**' => 'power' );
our %COMPARISONS = (
    '==' => 'equal',
    '!=' => 'not_equal',
    '>'  => 'greater',
    '>=' => 'greater_equal',
    '<'  => 'lesser',
    '<=' => 'lesser_equal',
);

sub combiner {
    my ( $key, $operation ) = @_;
    my $general = sub {
        my ( $self, $other, $swapped ) = @_;
        return AI::MXLoom::Internal::Call::method( $key, $self, $operation, $other, $swapped );
    };

    # A graph's node needs the caller's file and line, which only the general path finds.
    return $general if $key ne 'NDArray.combine';
    return sub {
        AI::MXLoom::Internal::Native::operate( $key, $_[0], $operation, $_[1], $_[2], $AI::MXLoom::Internal::Call::SCOPE )
          // $general->(@_);
    };
}

sub overloads {
    my ($key) = @_;
    my %all = ( %OPERATIONS, %COMPARISONS );
    return (
        ( map { $_ => combiner( $key, $all{$_} ) } keys %all ),
        ( map { $_ => _method($_) } qw(abs sqrt exp log sin cos) ),
        atan2 => sub { AI::MXLoom::Idioms::Operators::arctangent(@_) },
        neg   => sub { $_[0] * -1 },
    );
}

sub _method {
    my ($name) = @_;
    return sub { $_[0]->$name };
}

1;
