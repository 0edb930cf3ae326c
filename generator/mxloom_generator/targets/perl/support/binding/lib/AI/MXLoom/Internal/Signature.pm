package AI::MXLoom::Internal::Signature;

use v5.26;
use warnings;

# Matches positional arguments, followed by pairs of name and value, to a function's parameters.

use List::Util qw(all first minstr pairkeys pairs);

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Encode;
use AI::MXLoom::Internal::Signatures;
use AI::MXLoom::Internal::Types;

BEGIN { *fits = \&AI::MXLoom::Internal::Types::fits }

my %BY_KEY;

# An idiom that may move pairs that name no parameter to the arguments. It is given the signature and both.
our $ON_UNKNOWN;

sub of {
    my ( $class, $key ) = @_;
    return $BY_KEY{$key} //= $class->_new($key);
}

sub _new {
    my ( $class, $key ) = @_;

    # A result may be of any class, also if the program loaded only one.
    require AI::MXLoom;
    my ( $params, $returns, @flags ) = @{ $AI::MXLoom::Internal::Signatures::BY_KEY{$key} };
    my $self = bless { key => $key, params => [], positional => [], map { $_ => 1 } @flags }, $class;
    $self->{returns} = AI::MXLoom::Internal::Types::parse($returns) if $returns;
    for ( split q{ }, $params ) {
        my ( $sigil, $name, $type, $has_default ) = /\A([@%]?)(\w+):([^=]+)(=?)\z/;
        my $param = {
            name     => $name,
            sigil    => $sigil,
            index    => scalar @{ $self->{params} },
            type     => AI::MXLoom::Internal::Types::parse($type),
            required => !$has_default,
        };
        push @{ $self->{params} }, $param;
        push @{ $self->{positional} }, $param if !$sigil && !$self->{variadic};
        $self->{variadic} = $param if $sigil eq '@';
        $self->{keywords} = $param if $sigil eq '%';
        $self->{named}{$name} = $param if $sigil ne '@' || $type ne 'list<any>';
    }
    return $self;
}

# The arguments in the spec's order, encoded, with undef for those that were left out.
sub nodes {
    my ( $self, @arguments ) = @_;
    return if !@arguments;
    my ( $given, $extra ) = $self->match(@arguments);
    $ON_UNKNOWN->( $self, $given, $extra ) if $ON_UNKNOWN && %{$extra};
    if ( %{$extra} ) {
        my $keywords = $self->{keywords} or $self->_refuse_unknown( minstr keys %{$extra} );
        $given->{ $keywords->{name} } = $extra;
    }
    my @nodes;
    for my $param ( @{ $self->{params} } ) {
        next if !exists $given->{ $param->{name} };
        $nodes[ $param->{index} ] =
          AI::MXLoom::Internal::Encode::encode( $param->{type}, $given->{ $param->{name} } );
    }
    return @nodes;
}

# Returns the arguments by name, and apart from them the pairs that name no parameter. As in a
# hash, the last of two pairs with one name counts.
sub match {
    my ( $self, @arguments ) = @_;
    my $count = first { $self->_names_begin_at( $_, \@arguments ) } keys @arguments;
    my @pairs = defined $count ? splice @arguments, $count : ();
    @pairs = %{ pop @arguments } if !@pairs && $self->_ends_in_options( \@arguments );

    my %by_position = $self->_by_position(@arguments);
    my %given       = %by_position;
    my %extra;
    for ( pairs @pairs ) {
        my ( $name, $value ) = @{$_};
        $self->_refuse('expected the name of an argument before each further value')
          if !defined $name || ref $name;
        my $param = $self->{named}{$name};
        if ( $param && $param->{sigil} ne '%' ) {
            $self->_refuse("the argument '$name' was given twice") if exists $by_position{$name};
            $given{$name} = $value;
        }
        elsif ( $param && ref $value eq 'HASH' ) {
            @extra{ keys %{$value} } = values %{$value};
        }
        else {
            $extra{$name} = $value;
        }
    }
    return ( \%given, \%extra );
}

sub _refuse_unknown {
    my ( $self, $name ) = @_;
    my $known = join q{, }, map { $_->{name} } @{ $self->{params} };
    return $self->_refuse( "there is no argument '$name'; it takes " . ( $known || 'none' ) );
}

sub _by_position {
    my ( $self, @values ) = @_;
    my @params = @{ $self->{positional} };
    @values = ( [@values] )
      if $self->{takes_lengths} && @values && all { AI::MXLoom::Internal::Types::is_number($_) } @values;
    my %given;
    for my $param (@params) {
        last if !@values;
        $given{ $param->{name} } = shift @values;
    }
    return %given if !@values;
    my $rest = $self->{variadic}
      or $self->_refuse( 'too many arguments; it takes ' . @params . ' by position' );
    my $is_whole_list = @values == 1 && ref $values[0] eq 'ARRAY' && !fits( $rest->{type}{item}, $values[0] );
    return ( %given, $rest->{name} => $is_whole_list ? $values[0] : \@values );
}

sub _type_at {
    my ( $self, $position ) = @_;
    my $param = $self->{positional}[$position];
    return $param ? $param->{type} : $self->{variadic} && $self->{variadic}{type}{item};
}

sub _fits_at {
    my ( $self, $position, $value ) = @_;
    my $type = $self->_type_at($position);
    return $type && fits( $type, $value );
}

sub _ends_in_options {
    my ( $self, $arguments ) = @_;
    return ref $arguments->[-1] eq 'HASH' && !$self->_fits_at( $#{$arguments}, $arguments->[-1] );
}

# Perl cannot tell `name => 1` from two values. A string is a name if it could be nothing else, or
# if reading it so makes the better call: in `$store->init('key', $array)` it does not.
sub _names_begin_at {
    my ( $self, $position, $arguments ) = @_;
    my $word = $arguments->[$position];
    return if ref $word || !length $word || ( @{$arguments} - $position ) % 2;
    return   if AI::MXLoom::Internal::Types::is_number($word) && ( !$self->{keywords} || $self->_type_at($position) );
    return 1 if !$self->_fits_at( $position, $word );

    my ( $param, $slot ) = ( $self->{named}{$word}, $self->{positional}[$position] );
    my $next_fits = $self->_fits_at( $position + 1, $arguments->[ $position + 1 ] );
    my %named     = map { ( $_ // q{} ) => 1 } pairkeys @{$arguments}[ $position .. $#{$arguments} ];
    return $slot && ( $named{ $slot->{name} } || !$next_fits && !$slot->{required} ) if !$param;
    return   if $param->{index} < $position && $param->{index} < @{ $self->{positional} } && !$param->{sigil};
    return 1 if !$next_fits;
    return all { !$_->{required} || $_->{index} < $position || $named{ $_->{name} } } @{ $self->{params} };
}

sub _refuse {
    my ( $self, $cause ) = @_;
    return AI::MXLoom::Error->throw( type => "$self->{key}: $cause" );
}

1;
