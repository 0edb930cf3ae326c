package AI::MXLoom::Internal::Types;

use v5.26;
use warnings;

# The spec's types as trees, and which Perl values belong to each.

use List::Util   qw(any);
use Scalar::Util qw(blessed looks_like_number);
use overload     ();

use AI::MXLoom::Internal::Native;
use AI::MXLoom::Internal::Spec;

my %PARSED;

# A type has a kind. Names are resolved when they are first met, so a type may contain itself.
sub parse {
    my ($text) = @_;
    return $PARSED{$text} if $PARSED{$text};
    my $type = $PARSED{$text} = {};
    %{$type} = _describe($text);
    return $type;
}

sub _describe {
    my ($text) = @_;
    if ( my ($item) = $text =~ /\A(.+)[?]\z/ ) {
        return ( kind => 'optional', item => parse($item) );
    }
    if ( my ( $word, $item ) = $text =~ /\A(list|many)<(.+)>\z/ ) {
        return ( kind => 'list', item => parse($item), lone => $word eq 'many' );
    }
    if ( my ( $key, $value ) = $text =~ /\Amap<([^,]+),(.+)>\z/ ) {
        return ( kind => 'map', key => parse($key), item => parse($value) );
    }
    if ( my ( $kind, $parts ) = $text =~ /\A(tuple|iterator|context)<(.+)>\z/ ) {
        my @parts;
        push @parts, $1 while $parts =~ /([^,<>]+(<(?:[^<>]++|(?2))*>)?[?]?)/g;
        return ( kind => $kind, parts => [ map { parse($_) } @parts ] );
    }
    my $declared = $AI::MXLoom::Internal::Spec::TYPES{$text} or return ( kind => $text );
    return (
        %{$declared},
        name    => $text,
        parts   => [ map { parse($_) } @{ $declared->{parts} // [] } ],
        returns => $declared->{returns} && parse( $declared->{returns} ),
    );
}

sub is_runtime_object { my ($value) = @_; return blessed $value && $value->isa('AI::MXLoom::Object') }
sub is_record         { my ($value) = @_; return blessed $value && $value->isa('AI::MXLoom::Record') }
sub is_list           { my ($value) = @_; return ref $value eq 'ARRAY' || is_record($value) }
sub is_number { my ($value) = @_; return defined $value && !ref $value && looks_like_number($value) }

sub is_host_array {
    my ($value) = @_;
    return blessed $value && ( $value->isa('AI::MXLoom::PackedArray') || $value->isa('PDL') );
}

sub is_code {
    my ($value) = @_;
    return ref $value eq 'CODE' || blessed $value && overload::Method( $value, '&{}' );
}

sub _is_rows {
    my ($value) = @_;
    return if ref $value ne 'ARRAY';
    for ( 1 .. 64 ) {
        return !ref $value if ref $value ne 'ARRAY';
        $value = $value->[0];
    }
    return 1;
}

sub _is_text { my ( undef, $value ) = @_; return !ref $value }

my %FITS = (
    any      => sub { 1 },
    bool     => sub { $_[1] eq q{} || is_number( $_[1] ) },
    int      => sub { is_number( $_[1] ) },
    float    => sub { is_number( $_[1] ) },
    string   => \&_is_text,
    bytes    => sub { !ref $_[1] && $_[1] !~ /[^\x00-\xff]/ },
    path     => \&_is_text,
    array    => sub { is_host_array( $_[1] ) || _is_rows( $_[1] ) },
    map      => sub { ref $_[1] eq 'HASH' },
    record   => sub { is_list( $_[1] ) || ref $_[1] eq 'HASH' },
    tuple    => sub { ref $_[1] eq 'ARRAY' && @{ $_[1] } == @{ $_[0]{parts} } },
    callback => sub { is_code( $_[1] ) },
    object   => sub { blessed $_[1] && $_[1]->isa( $_[0]{package} ) },
    optional => sub { fits( $_[0]{item}, $_[1] ) },
    timestamp => sub { is_number( $_[1] ) || blessed $_[1] || $_[1] =~ /\A[0-9]{4}-/ },
    enum     => sub {
        my ( $type, $value ) = @_;
        return !ref $value && any { $_ eq $value } @{ $type->{values} };
    },
    union => sub {
        my ( $type, $value ) = @_;
        return any { fits( $_, $value ) } @{ $type->{parts} };
    },
    list => sub {
        my ( $type, $value ) = @_;
        return $type->{lone} && fits( $type->{item}, $value ) if ref $value ne 'ARRAY';
        return !@{$value} || fits( $type->{item}, $value->[0] );
    },
);

# A quick check, to choose between ways to read the arguments. The runtime makes the real check.
sub fits {
    my ( $type, $value ) = @_;
    return $type->{kind} eq 'optional' || $type->{kind} eq 'any' if !defined $value;
    return $FITS{ $type->{kind} }->( $type, $value );
}

1;
