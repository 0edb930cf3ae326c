package Driver::Server;

use v5.26;
use warnings;

no warnings qw(deprecated recursion);

use Carp         ();
use IO::Handle   ();
use JSON::PP     ();
use List::Util   qw(first pairs);
use Scalar::Util qw(refaddr);
use Symbol       qw(qualify_to_ref);

use Driver::Idioms;
use Driver::Json;
use Driver::Members;
use Driver::Wire;

use constant MOST_ITEMS => 64;

my $JSON = JSON::PP->new->utf8;

sub new {
    my ($class) = @_;

    # Whatever else is printed must not mix with the protocol's messages.
    open my $output, '>&', \*STDOUT or die "cannot copy standard output: $!\n";
    open STDOUT,     '>&', \*STDERR or die "cannot redirect standard output: $!\n";
    $output->autoflush(1);
    my $self = bless { output => $output, warnings => [] }, $class;
    $self->{wire} = Driver::Wire->new( sub { $self->_callback(@_) } );
    return $self;
}

sub run {
    my ($self) = @_;
    local $SIG{__WARN__} = sub { push @{ $self->{warnings} }, "$_[0]" };
    my @capabilities = qw(callbacks scopes warnings collect subclasses dynamic_members text_numbers);
    my @forms        = sort grep { /\Asyntax[.]/ } keys %Driver::Members::BY_KEY;
    return $self->_serve( { type => 'hello', protocol => 1, language => 'perl', capabilities => \@capabilities, forms => \@forms } );
}

# Serves messages until one ends the callback or scope that was announced.
sub _serve {
    my ( $self, $announcement ) = @_;
    $self->_send($announcement);
    while ( defined( my $line = readline *STDIN ) ) {
        my $message = Driver::Json::decode($line);
        return $self->{wire}->decode( $message->{value} ) if $message->{type} eq 'return';
        if ( $message->{type} eq 'throw' ) {
            my $thrown = bless { token => $message->{token}, trace => Carp::longmess() }, 'Driver::Thrown';
            $thrown->{identity} = refaddr $thrown;
            die $thrown;
        }
        $self->_send( $self->_answer($message) );
    }
    exit 0;
}

sub _send {
    my ( $self, $message ) = @_;
    $message->{warnings} = [ splice @{ $self->{warnings} } ] if @{ $self->{warnings} };
    print { $self->{output} } $JSON->encode($message), "\n";
    return;
}

sub _answer {
    my ( $self, $message ) = @_;
    if ( my $name = _number_for_string($message) ) {
        return { type => 'unrepresentable', message => "in Perl, the number given for '$name' is a string too" };
    }
    local $@ = q{};
    my $value;
    return { type => 'result', value => $value } if eval { $value = $self->_perform($message); 1 };
    my $error = $@;
    return { type => 'thrown', token => $error->{token} }
      if ref $error eq 'Driver::Thrown' && $error->{identity} == refaddr $error && $error->{trace} =~ /::_serve\b.*::run\b/s;
    my $kind = $Driver::Members::KIND_OF_ERROR{ ref $error };
    return { type => 'fault', message => "$error" } if !$kind;
    my @fields = map { scalar $error->$_ } @{ $Driver::Members::FIELDS_OF_KIND{$kind} // [] };
    return { type => 'error', kind => $kind, message => $error->message, @fields ? ( fields => $self->{wire}->encode( \@fields ) ) : () };
}

sub _number_for_string {
    my ($message) = @_;
    my $member = $Driver::Members::BY_KEY{ $message->{function} // q{} } or return;
    return first { $JSON->encode( [ $message->{args}{$_} ] ) =~ /\A\[-?[0-9]/ } @{ $member->{strings} // [] };
}

sub _perform {
    my ( $self, $message ) = @_;
    return $self->_call($message)         if $message->{type} eq 'call';
    return AI::MXLoom->base->live_handles if $message->{type} eq 'collect';
    die "cannot serve a message of type $message->{type}\n" if $message->{type} ne 'drop';
    $self->{wire}->drop($_) for @{ $message->{objects} };
    return;
}

sub _call {
    my ( $self, $message ) = @_;
    my $wire   = $self->{wire};
    my $member = $Driver::Members::BY_KEY{ $message->{function} } // die "there is no function $message->{function}\n";
    my $invocant = $member->{invocant} // $wire->decode( $message->{receiver} );
    if ( my $overrides = $message->{receiver} && $message->{receiver}{overrides} ) {
        $invocant = $self->_subclass( $invocant, $overrides );
    }
    my %named    = map { $_ => $wire->decode( $message->{args}{$_} ) } keys %{ $message->{args} };
    my $name     = $member->{name};

    # Programs write a flag as 1 or 0. Inside a list or a map it stays one of Perl's own booleans.
    $named{$_} += 0 for grep { JSON::PP::is_bool( $message->{args}{$_} ) } keys %named;
    if ( $member->{sets} ) {
        my ($value) = values %named;
        my $view = $member->{live} && $value && $invocant->$name;
        if    ( !$view )              { $invocant->$name($value) }
        elsif ( ref $view eq 'HASH' ) { %{$view} = %{$value} }
        else                          { @{$view} = @{$value} }
        return;
    }

    # After an argument that is left out, the others can only be given by name.
    my @leading   = @{ $member->{leading} // [] };
    my $is_spread = $member->{variadic} && $named{ $member->{variadic} } && !grep { !exists $named{$_} } @leading;
    my @arguments = (
        $member->{scope}    ? sub { $self->_serve( { type => 'entered' } ); return } : (),
        $is_spread          ? ( delete @named{@leading}, @{ delete $named{ $member->{variadic} } } ) : (),
    );
    my $keywords = $member->{keywords} && delete $named{ $member->{keywords} };
    push @arguments, %named{ sort keys %named }, %{ $keywords || {} };
    my $result = $member->{form} ? $Driver::Idioms::AS_IN_SPEC{ $member->{form} }->( \%named, $invocant->$name(@arguments) ) : $invocant->$name(@arguments);
    if ( $member->{context} ) {
        $result->with( sub { $self->_serve( { type => 'entered', map { ( value => $wire->encode($_) ) } @_ } ) } );
        return;
    }
    if ( $member->{iterator} ) {
        my @items;
        while ( @items < MOST_ITEMS && ( my ($item) = $result->next ) ) { push @items, $item }
        $result = \@items;
    }
    return $member->{gives_bytes} && defined $result ? { bytes => unpack 'H*', $result } : $wire->encode($result);
}

sub _subclass {
    my ( $self, $parent, $overrides ) = @_;
    my $package = 'Driver::Subclass' . ++$self->{subclasses};
    @{ *{ qualify_to_ref( 'ISA', $package ) } } = ($parent);
    for my $key ( keys %{$overrides} ) {
        my $member   = $Driver::Members::BY_KEY{$key} // die "there is no function $key\n";
        my $callback = $self->{wire}->decode( $overrides->{$key} );
        *{ qualify_to_ref( $member->{name}, $package ) } = sub { $callback->( Driver::Idioms::gathered( $member, @_ ) ) };
    }
    return $package;
}

sub _callback {
    my ( $self, $number ) = @_;
    return sub {
        my @arguments = map { Driver::Idioms::plain($_) } @_;
        return $self->_serve( { type => 'invoke', callback => $number, args => $self->{wire}->encode( \@arguments ) } );
    };
}

1;
