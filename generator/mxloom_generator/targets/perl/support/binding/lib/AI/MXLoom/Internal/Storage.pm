package AI::MXLoom::Internal::Storage;

use v5.26;
use warnings;

# Storable's hooks. Storable follows the references between objects, which preserves sharing.

use Hash::Util::FieldHash qw(fieldhash);
use List::Util            qw(first);
use Scalar::Util          qw(blessed isweak weaken);

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Encode;
use AI::MXLoom::Internal::Native;
use AI::MXLoom::Internal::Spec;
use AI::MXLoom::Internal::Subclass;
use AI::MXLoom::Internal::Types;

# Storable cannot copy code, so a clone shares it. Each waits here until its holder is thawed.
my ( %CODE, $last_code );

# In a cycle, an object is thawed before one that it refers to, and waits for that one.
fieldhash my %WAITING_FOR;

sub _request { my ( $key, @rest ) = @_; return AI::MXLoom::Internal::Call::request( { key => $key }, @rest ) }

sub freeze {
    my ( $self, $is_cloning ) = @_;
    my ( $header, $data, $references ) = @{ _request( 'host:take_apart', [ AI::MXLoom::Internal::Encode::object($self) ] ) };
    my $kinds = join q{}, map { AI::MXLoom::Internal::Types::is_runtime_object($_) ? 'o' : 'v' } @{$references};
    my %fields = %{$self};

    # In a cycle, Storable can restore a reference to an overloaded object only as a hook's own.
    my @members = grep { blessed $fields{$_} } sort keys %fields;
    my %layout  = ( members => \@members, weak => [ grep { isweak $self->{$_} } keys %fields ] );
    my @objects = delete @fields{@members};
    my @values = map { _without_code( $self, $_, $is_cloning ) } @{$references};
    return ( pack( '(N/a)*', $header, $kinds ), \$data, \%fields, \%layout, @objects, @values );
}

sub _without_code {
    my ( $self, $value, $is_cloning ) = @_;
    return $value if blessed $value;
    return [ value => $value ] if ref $value ne 'CODE';
    $is_cloning or AI::MXLoom::Error->throw( type => 'this ' . ref($self) . ' holds a callback, so it cannot be stored' );
    $CODE{ ++$last_code } = $value;
    return [ code => $last_code ];
}

sub thaw {
    my ( $self, $frozen, @parts ) = @_;
    my ( $header, $kinds ) = unpack '(N/a)*', $frozen;

    # The references may be of any class, also if Storable loaded only one.
    require AI::MXLoom;
    my $subclass = AI::MXLoom::Internal::Subclass::description_of($self);
    _request( 'host:allocate', [ [ AI::MXLoom::Internal::Encode::STRING, $header ], $subclass ], $self, defined $subclass );
    _restore( $self, $kinds // q{}, @parts );
    _restore( @{$_} ) for @{ delete $WAITING_FOR{$self} // [] };
    return;
}

sub _restore {
    my @arguments = @_;
    my ( $self, $kinds, $data, $fields, $layout, @references ) = @arguments;
    my @members = splice @references, 0, scalar @{ $layout->{members} };
    my @objects = grep { substr( $kinds, $_, 1 ) eq 'o' } keys @references;
    if ( my $unfinished = first { !AI::MXLoom::Internal::Native::handle($_) } @references[@objects] ) {
        push @{ $WAITING_FOR{$unfinished} }, \@arguments;
        return;
    }
    my @nodes = map { substr( $kinds, $_, 1 ) eq 'o' ? $references[$_] : _host_value( $references[$_] ) } keys @references;
    _request( 'host:restore', [ $self, [ AI::MXLoom::Internal::Encode::BYTES, $data ], AI::MXLoom::Internal::Encode::list(@nodes) ] );
    %{$self} = %{$fields};
    @{$self}{ @{ $layout->{members} } } = @members;
    weaken $self->{$_} for @{ $layout->{weak} };
    AI::MXLoom::Internal::Native::guard_keys($self) if $AI::MXLoom::Internal::Spec::CLASSES{ ref $self };
    return;
}

sub _host_value {
    my ($stored) = @_;
    my $value = blessed $stored ? $stored : $stored->[0] eq 'code' ? delete $CODE{ $stored->[1] } : $stored->[1];
    return AI::MXLoom::Internal::Encode::host_value($value);
}

1;
