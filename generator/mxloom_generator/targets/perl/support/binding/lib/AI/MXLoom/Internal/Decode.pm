package AI::MXLoom::Internal::Decode;

use v5.26;
use warnings;

# Converts results by their declared type, since the XS code cannot tell a list from a record.

use AI::MXLoom::Internal::Native;
use AI::MXLoom::Internal::Spec;
use AI::MXLoom::Record;

no warnings 'recursion';

# By kind, how to decode the types that not every library has.
our %DECODER;

# By the name of a type, what its values become in Perl.
our %ADAPTER = map { $_ => \&_guarded } @AI::MXLoom::Internal::Spec::WITH_SETTABLE_PROPERTIES;

# `$optimizer->{lr} = 1` would change only the hash. A subclass's keys are its own.
sub _guarded {
    my ($object) = @_;
    AI::MXLoom::Internal::Native::guard_keys($object) if $AI::MXLoom::Internal::Spec::CLASSES{ ref $object };
    return $object;
}

sub decode {
    my ( $type, $value ) = @_;
    return $value if !defined $value;
    my $kind = $type->{kind};
    return $DECODER{$kind}->( $type, $value ) if $DECODER{$kind};
    return decode( $type->{item}, $value ) if $kind eq 'optional';

    # A flag prints as 1 or 0. Among other values it stays a boolean, or it would go back as a number.
    return $value ? 1 : 0 if $kind eq 'bool';
    if ( $kind eq 'union' && ref $value eq 'ARRAY' ) {
        my @listed = grep { $_->{kind} =~ /\A(?:record|list|tuple)\z/ } @{ $type->{parts} };
        return decode( $listed[0], $value ) if @listed == 1;
    }
    elsif ( $kind eq 'list' && ref $value eq 'ARRAY' ) {
        $_ = decode( $type->{item}, $_ ) for @{$value};
    }
    elsif ( $kind eq 'map' ) {
        $_ = decode( $type->{item}, $_ ) for values %{$value};
    }
    elsif ( $kind eq 'record' ) {
        return bless [ map { decode( $type->{parts}[$_], $value->[$_] ) } keys @{$value} ], $type->{package};
    }
    my $adapter = $ADAPTER{ $type->{name} // q{} };
    return $adapter ? $adapter->($value) : $value;
}

1;
