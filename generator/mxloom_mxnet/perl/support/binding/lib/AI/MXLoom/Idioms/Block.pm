package AI::MXLoom::Idioms::Block;

use v5.26;
use warnings;

use Hash::Util::FieldHash ();
use Scalar::Util          ();
use Symbol                ();

use AI::MXLoom::Error;
use AI::MXLoom::Idioms::Table;
use AI::MXLoom::Internal::Call;
use AI::MXLoom::Internal::Decode;
use AI::MXLoom::Internal::Encode;
use AI::MXLoom::Internal::Subclass;

# hybrid_forward is given the namespace itself, not its name.
$AI::MXLoom::Internal::Decode::ADAPTER{Frontend} = sub { my ($name) = @_; AI::MXLoom->$name };

my $is_a = sub { my ( $value, $class ) = @_; Scalar::Util::blessed($value) && $value->isa($class) };

my $is_recurrent_layer = sub {
    my ($block) = @_;
    return $block->isa('AI::MXLoom::Gluon::RNN::RecurrentBlock') && !$block->isa('AI::MXLoom::Gluon::RNN::RecurrentCell');
};

my $kind_of = sub {
    my ($value) = @_;
    return $is_a->( $value, __PACKAGE__ ) ? 'Block' : $is_a->( $value, 'AI::MXLoom::Gluon::Parameter' ) ? 'Parameter' : q{};
};

my $register = sub {
    my ( $self, $name, $member ) = @_;
    my ( $kind, $before ) = map { $kind_of->($_) } $member, $self->{$name} // undef;
    if ( $before && $kind ne $before ) {
        AI::MXLoom::Error->throw( type => "'$name' holds a $before, and changing it to another kind of value is not allowed" );
    }
    $self->register_child( $member, $name )     if $kind eq 'Block';
    $self->register_parameter( $name, $member ) if $kind eq 'Parameter';
    return $self->{$name} = $member;
};

# A block in a plain array or hash is not registered, so it would silently go untrained.
$AI::MXLoom::Internal::Call::AROUND{'Block.collect_params'} = sub {
    my ( $next, $self, @arguments ) = @_;
    my $parameters = $next->(@arguments);
    for my $name ( grep { ref( $self->{$_} ) =~ /\A(?:ARRAY|HASH)\z/ } sort keys %{$self} ) {
        my %visited = map { Scalar::Util::refaddr($_) => 1 } $self, values %{ $self->registered_children };
        my @waiting = $self->{$name};
        while ( my $value = pop @waiting ) {
            next if $visited{ Scalar::Util::refaddr($value) }++;
            push @waiting, grep { ref() =~ /\A(?:ARRAY|HASH)\z/ || $kind_of->($_) } ref $value eq 'ARRAY' ? @{$value} : ref $value eq 'HASH' ? values %{$value} : ();
            next if $kind_of->($value) ne 'Block';
            AI::MXLoom::Internal::Log::emit( warning => "the blocks in '$name' are not registered; use register_child or a Sequential" );
            last;
        }
    }
    return $parameters;
};

sub _children { my ($self) = @_; return bless $self->registered_children, 'AI::MXLoom::Idioms::Table' }

my $handle_of = \&AI::MXLoom::Internal::Native::handle;

# For each block, the handle that each key of its hash was last seen to hold.
Hash::Util::FieldHash::fieldhash my %seen;

# Perl does not report a store into a hash, so the hash is scanned for new members.
my $register_stored = sub {
    my ($self) = @_;
    return if !$self->isa(__PACKAGE__);
    my $seen = $seen{$self} //= {};
    my @new  = grep {
        my $member = $self->{$_};
        ( $is_a->( $member, __PACKAGE__ ) || $is_a->( $member, 'AI::MXLoom::Gluon::Parameter' ) )
          && !Scalar::Util::isweak( $self->{$_} )
          && ( $handle_of->($member) // -1 ) != 0
          && ( $handle_of->($member) // -1 ) != ( $seen->{$_} // 0 );
    } sort keys %{$self};
    return if !@new;
    defined $handle_of->($_) or AI::MXLoom::Internal::Subclass::complete($_) for @{$self}{@new};
    $seen->{$_} = $handle_of->( $self->{$_} ) for @new;
    my %known = map { $handle_of->($_) => 1 } map { values %{$_} } $self->registered_children,
      $self->registered_parameters;

    # Handles increase, so this is the order in which they were made.
    $register->( $self, $_, $self->{$_} ) for grep { !$known{ $seen->{$_} }++ } sort { $seen->{$a} <=> $seen->{$b} } @new;
    return;
};
push @AI::MXLoom::Internal::Encode::BEFORE_SENDING, sub { $register_stored->(@_); $_[0] };

# The runtime sees `( $a, $b )` and `[ $a, $b ]` as one thing, so the innermost `forward` notes which
# of them the block's hybrid_forward gave, and for which namespace.
our $RUNNING;

$AI::MXLoom::Internal::Subclass::AROUND{hybrid_forward} = sub {
    my ( $method, $self, $F, @inputs ) = @_;
    my @outputs = $method->( $self, $F, @inputs );
    $RUNNING->{$F} = @outputs if $RUNNING && $RUNNING->{block} == Scalar::Util::refaddr($self);
    return @outputs;
};

sub forward {
    my ( $self, @inputs ) = @_;
    local $RUNNING = { block => Scalar::Util::refaddr($self) };
    my $result = AI::MXLoom::Internal::Call::method( 'Block.forward', $self, @inputs );
    return $result if ref $result ne 'ARRAY';
    my $first = $inputs[0];
    $first = $first->[0] while ref $first eq 'ARRAY';
    my $F = $is_a->( $first, 'AI::MXLoom::Symbol' ) ? AI::MXLoom->sym : AI::MXLoom->nd;
    return $result if ( $RUNNING->{$F} // 0 ) == 1 || !wantarray && $is_recurrent_layer->($self);
    return @{$result} if wantarray;
    return $F->Group($result) if $F eq AI::MXLoom->sym && $self->isa('AI::MXLoom::Gluon::SymbolBlock');
    return $result->[0];
}

my $dispatch = sub {
    my ( $self, @inputs ) = @_;
    return $self->forward(@inputs) if wantarray || $self->can('forward') == \&forward;
    return ( $self->forward(@inputs) )[0];
};

sub call {
    my ( $self, @inputs ) = @_;
    return $dispatch->( $self, @inputs ) if !AI::MXLoom::Internal::Call::method( 'Block.has_hooks', $self );
    AI::MXLoom::Internal::Call::method( 'Block.run_pre_hooks', $self, \@inputs );
    my @outputs = wantarray ? $dispatch->( $self, @inputs ) : scalar $dispatch->( $self, @inputs );
    AI::MXLoom::Internal::Call::method( 'Block.run_hooks', $self, \@inputs, @outputs == 1 ? $outputs[0] : \@outputs );
    return wantarray ? @outputs : $outputs[0];
}

sub AUTOLOAD {
    my ( $self, @value ) = @_;
    my $name = our $AUTOLOAD =~ s/.*:://r;
    return                if $name eq 'DESTROY';
    return $self->{$name} if !@value && ref $self && exists $self->{$name};
    if ( !ref $self || @value != 1 ) {
        AI::MXLoom::Error->throw( type => sprintf q{Can't locate object method "%s" via package "%s"}, $name, ref $self || $self );
    }
    my $member = $register->( $self, $name, @value );

    # The library's own classes are shared by everyone, so they gain no methods.
    if ( !$AI::MXLoom::Internal::Spec::CLASSES{ ref $self } ) {
        *{ Symbol::qualify_to_ref( $name, ref $self ) } =
          sub { @_ > 1 ? $register->( $_[0], $name, $_[1] ) : $_[0]{$name} };
    }
    return $member;
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Block - calling a block, and its members as accessors

=head1 DESCRIPTION

Calling an undeclared method of a block with one value stores it under the method's name, and makes an accessor for it.
A Block or a Parameter is registered too.

    $self->hidden( nn->Dense(64) );
    my $activations = $self->hidden->($batch);

One that is stored in the block's hash, or in a Mouse attribute, is registered under its key when the block is
next used, unless the reference is weak.

An override of C<hybrid_forward> is given C<< mx->nd >> or C<< mx->sym >>, the inputs, and then the block's
own parameters as pairs of name and value.

=head1 METHODS

=head2 call

    my ( $output, $states ) = $lstm->( $x, $states );

Runs C<forward> between the block's hooks, as calling the block itself does. Several outputs are a plain list, and scalar context takes
the first. A recurrent layer gives C<[ $output, $states ]> there.

=cut
