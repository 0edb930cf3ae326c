package AI::MXLoom::Internal::Encode;

use v5.26;
use warnings;

# Converts Perl values to the nodes that the XS code sends. A value of the wrong type is sent
# unconverted, so that the runtime rejects it with the same message as in every other language.

no warnings 'recursion';

use List::Util   qw(first);
use Scalar::Util qw(blessed);
use overload     ();

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Decode;
use AI::MXLoom::Internal::Native;
use AI::MXLoom::Internal::Types;
use AI::MXLoom::PackedArray;

use constant {
    NONE       => 1,
    BOOL       => 2,
    INT        => 3,
    FLOAT      => 4,
    STRING     => 5,
    BYTES      => 6,
    LIST       => 7,
    MAP        => 8,
    ARRAY      => 10,
    HOST_VALUE => 11,
    MAX_DEPTH  => 60,
    MAX_INT    => 9_223_372_036_854_775_807,
};

BEGIN {
    *scalar_kind       = \&AI::MXLoom::Internal::Native::scalar_kind;
    *fits              = \&AI::MXLoom::Internal::Types::fits;
    *is_code           = \&AI::MXLoom::Internal::Types::is_code;
    *is_host_array     = \&AI::MXLoom::Internal::Types::is_host_array;
    *is_list           = \&AI::MXLoom::Internal::Types::is_list;
    *is_number         = \&AI::MXLoom::Internal::Types::is_number;
    *is_runtime_object = \&AI::MXLoom::Internal::Types::is_runtime_object;
}

our $DEPTH = 0;

# Idioms that see an object with keys in its hash before the runtime does, and return what to send.
our @BEFORE_SENDING;

# While a call's arguments are encoded, the list of code to run once it has returned.
our $AFTER_CALL;

# By class, what an object of another Perl library is passed as.
our %CONVERTER;

my $ANY = AI::MXLoom::Internal::Types::parse('any');

our %ENCODER = (
    any      => sub { return },
    object   => sub { return },
    optional => sub { encode( $_[0]{item}, $_[1] ) },
    float    => sub { is_number( $_[1] ) ? [ FLOAT, $_[1] ] : () },
    int      => sub { is_number( $_[1] ) ? _integer( $_[1] ) : () },
    string   => \&_string,
    enum     => \&_string,
    bool     => \&_bool,
    bytes    => \&_bytes,
    path     => \&_path,
    array    => \&_array,
    list     => \&_list,
    map      => \&_map,
    record   => \&_record,
    union    => \&_union,
    callback => \&_callback,
);

sub encode {
    my ( $type, $value ) = @_;
    return $type->{kind} eq 'bool' ? [ BOOL, 0 ] : [NONE] if !defined $value;

    $value = $CONVERTER{ ref $value }->($value) if $CONVERTER{ ref $value };

    # PDL's reductions, such as `sum`, give a number as a PDL without dimensions.
    $value = $value->sclr if blessed $value && $value->isa('PDL') && !$value->ndims;
    return $ENCODER{ $type->{kind} }->( $type, $value ) // _as_it_is($value);
}

sub object {
    my ($object) = @_;
    if ( %{$object} ) { $object = $_->($object) for @BEFORE_SENDING }
    my $handle = AI::MXLoom::Internal::Native::handle($object);
    return $object                                          if $handle;
    return AI::MXLoom::Internal::Subclass::complete($object) if !defined $handle;
    return AI::MXLoom::Error->throw(
        runtime => 'this ' . ref($object) . ' has been disposed of, or belongs to another thread' );
}

sub host_value { my ($value) = @_; return [ HOST_VALUE, $value ] }
sub list       { my @nodes   = @_; return [ LIST, \@nodes ] }

sub _as_it_is {
    my ($value) = @_;
    if ( !ref $value ) {
        my $kind = scalar_kind($value);
        return
            $kind eq 'string' ? [ STRING, "$value" ]
          : $kind eq 'bool'   ? [ BOOL, $value ]
          :                     _number($value);
    }
    return object($value)                     if is_runtime_object($value);
    return [ LIST, _items( $ANY, $value ) ]   if is_list($value);
    return _map( { key => $ANY, item => $ANY }, $value ) if ref $value eq 'HASH';
    return _array( undef, $value )            if is_host_array($value);
    return [ BOOL, $value ? 1 : 0 ]           if blessed $value && $value->isa('JSON::PP::Boolean');
    return host_value($value);
}

sub _number {
    my ($value) = @_;
    my $kind = scalar_kind($value);
    return [ FLOAT, $value ] if $kind eq 'float' || $kind eq 'string' && $value !~ /\A\s*[-+]?[0-9]+\s*\z/;
    my $number = 0 + $value;
    return [ INT, $number ] if scalar_kind($number) eq 'int' && $number <= MAX_INT;
    return AI::MXLoom::Error->throw( value => "$value does not fit in 64 bits" );
}

# Perl has one kind of number, and `floor` or `sqrt` gives a whole one as a float.
sub _integer {
    my ($value) = @_;
    my $node = _number($value);
    return $node->[0] == FLOAT && $value == int $value && abs($value) < 2**53 ? [ INT, int $value ] : $node;
}

sub _string {
    my ( undef, $value ) = @_;
    return ref $value ? () : [ STRING, "$value" ];
}

sub _bool {
    my ( undef, $value ) = @_;
    return if ref $value;
    return $value eq q{} ? [ BOOL, 0 ] : is_number($value) ? [ BOOL, $value != 0 ] : ();
}

sub _bytes {
    my ( undef, $value ) = @_;
    return if ref $value;
    utf8::downgrade( $value, 1 )
      or AI::MXLoom::Error->throw( value => 'expected bytes, but got a wide character' );
    return [ BYTES, \$value ];
}

# The same bytes that Perl's own `open` would use.
sub _path {
    my ( undef, $value ) = @_;
    return if is_runtime_object($value) || ref $value && !overload::Method( $value, q{""} );
    return [ BYTES, \"$value" ];
}

sub _array {
    my ( undef, $value ) = @_;
    return if !is_host_array($value) && ref $value ne 'ARRAY';
    my ( $type, $shape, $bytes ) = AI::MXLoom::PackedArray->_from_any($value)->_parts;
    return [ ARRAY, [ list( map { [ INT, $_ ] } @{$shape} ), [ BYTES, $bytes ] ], $type ];
}

sub _deeper {
    return $DEPTH + 1 if $DEPTH < MAX_DEPTH;
    return AI::MXLoom::Error->throw( value => 'an argument is nested too deeply, or contains itself' );
}

sub _items {
    my ( $type, $values ) = @_;
    local $DEPTH = _deeper();
    return [ map { encode( $type, $_ ) } @{$values} ];
}

sub _list {
    my ( $type, $value ) = @_;
    return [ LIST, _items( $type->{item}, $value ) ] if ref $value eq 'ARRAY';
    return $type->{lone} ? encode( $type->{item}, $value ) : ();
}

sub _map {
    my ( $type, $hash ) = @_;
    return if ref $hash ne 'HASH';
    local $DEPTH = _deeper();
    my @keys = keys %{$hash};

    # A plain hash has no order, and has forgotten which of its keys were integers.
    if ( !tied %{$hash} || !tied( %{$hash} )->isa('AI::MXLoom::OrderedHash') ) {
        my $takes_integers = $type->{key}{kind} =~ /\A(?:int|union|any)\z/;

        # A table of settings must accept both 12 and '12' as a key, as the hash itself does.
        my $takes_both = $type->{key}{kind} eq 'union' && fits( $type->{key}, q{} ) && $type->{item}{kind} =~ /\A(?:float|string)\z/;
        @keys = map { $takes_integers && /\A(?:0|-?[1-9][0-9]{0,17})\z/ ? ( 0 + $_, $takes_both ? $_ : () ) : $_ } sort @keys;
    }
    return [ MAP, [ map { ( encode( $type->{key}, $_ ), encode( $type->{item}, $hash->{$_} ) ) } @keys ] ];
}

sub _record {
    my ( $type, $value ) = @_;
    my ( $names, $types ) = @{$type}{qw(fields parts)};
    local $DEPTH = _deeper();
    if ( ref $value eq 'HASH' ) {
        my %type_of = map { $names->[$_] => $types->[$_] } keys @{$names};
        my @pairs   = map { ( [ STRING, $_ ], encode( $type_of{$_} // $ANY, $value->{$_} ) ) } keys %{$value};
        return [ MAP, \@pairs ];
    }
    return if !is_list($value);
    return [ LIST, [ map { encode( $types->[$_] // $ANY, $value->[$_] ) } keys @{$value} ], 1 ];
}

sub _union {
    my ( $type, $value ) = @_;
    return if is_runtime_object($value);
    my @fitting = grep { fits( $_, $value ) } @{ $type->{parts} };
    my $chosen  = ref $value ? $fitting[0] : _closest_kind( $value, @fitting );
    $chosen //= first { $_->{kind} eq 'callback' } @{ $type->{parts} };
    return $chosen ? encode( $chosen, $value ) : ();
}

# For each original type of a scalar, the kinds that it can be passed as, best first.
my %KINDS_FOR = (
    bool   => [qw(bool int float)],
    int    => [qw(int float bool)],
    float  => [qw(float int)],
    string => [qw(enum string path bytes int float bool)],
    octets => [qw(enum bytes path string)],
);

sub _closest_kind {
    my ( $value, @types ) = @_;
    return $types[0] if @types < 2;
    my $made_as = scalar_kind($value);
    $made_as = 'octets' if $made_as eq 'string' && !utf8::is_utf8($value) && $value =~ /[^\x00-\x7f]/;
    for my $kind ( @{ $KINDS_FOR{$made_as} } ) {
        my $type = first { $_->{kind} eq $kind } @types;
        return $type if $type;
    }
    return $types[0];
}

sub _callback {
    my ( $type, $code ) = @_;
    if ( $type->{is_factory} && !ref $code && length $code && $code->can('new') ) {
        my $class = $code;
        $code = sub { $class->new( %{ $_[0] } ) };
    }
    return _not_code($code) if !is_code($code);
    my ( $params, $returns ) = @{$type}{qw(parts returns)};
    return host_value(
        sub {
            my @arguments = map { AI::MXLoom::Internal::Decode::decode( $params->[$_], $_[$_] ) } keys @_;
            return result_of( $returns, $code, @arguments );
        }
    );
}

# The runtime would take any opaque value for code, and fail only when it calls that.
sub _not_code {
    my ($value) = @_;
    my $node = _as_it_is($value);
    return ref $node eq 'ARRAY' && $node->[0] == HOST_VALUE ? [ STRING, "$value" ] : $node;
}

# Calls the user's code. It may give a record, or several results, as a plain list.
sub result_of {
    my ( $type, $code, @arguments ) = @_;
    local $DEPTH = 0;
    if ( !$type ) {
        $code->(@arguments);
        return [NONE];
    }
    return encode( $type, scalar $code->(@arguments) ) if $type->{kind} !~ /\A(?:record|tuple|any)\z/;
    my @results = $code->(@arguments);
    return encode( $type, @results > 1 ? \@results : $results[0] );
}

1;
