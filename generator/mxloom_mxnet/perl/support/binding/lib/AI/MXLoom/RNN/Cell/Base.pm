package AI::MXLoom::RNN::Cell::Base;

use v5.26;
use warnings;

use overload '&{}' => sub { my ($self) = @_; sub { $self->call(@_) } }, fallback => 1;

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;
use AI::MXLoom::RNN::Params;

use constant { REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED, SYM => AI::MXLoom->sym };

# The number of arguments that `new` takes by position, and then each name with its default.
sub _parameters { return ( 0, prefix => q{}, params => undef ) }

sub new {
    my ( $class, @arguments ) = @_;
    my ( $positional, @parameters ) = $class->_parameters;
    my $self = bless { AI::MXLoom::Idioms::Arguments::named( $class, $positional, \@parameters, @arguments ) }, $class;
    $self->_set_up;
    $self->reset;
    return $self;
}

sub _set_up { return }

sub params  { my ($self) = @_; return $self->{params} //= AI::MXLoom::RNN::Params->new( prefix => $self->_prefix ) }
sub _prefix { my ($self) = @_; return $self->{prefix} // q{} }

sub reset {
    my ($self) = @_;
    @{$self}{qw(steps_made states_made)} = ( 0, 0 );
    return;
}

sub call        { my ($self) = @_; return $self->_refuse('it cannot be stepped; use unroll') }
sub state_info  { return [] }
sub state_shape { my ($self) = @_; return [ map { $_->{shape} } @{ $self->state_info } ] }
sub _gate_names { return }
sub _step_name  { my ($self) = @_; return $self->_prefix . 't' . $self->{steps_made}++ . '_' }

sub _refuse {
    my ( $self, $cause ) = @_;
    return AI::MXLoom::Error->throw( value => ref($self) . ": $cause" );
}

sub begin_state {
    my ( $self, %settings ) = @_;
    my $make = delete $settings{func};
    my @states;
    for my $info ( @{ $self->state_info } ) {
        my %given = ( %settings, %{$info}, name => $self->_prefix . 'begin_state_' . $self->{states_made}++ );

        # Only a variable needs its layout, by which a module slices it.
        delete $given{__layout__} if !$make || !grep { $make == SYM->can($_) } qw(var Variable);
        push @states, $make ? $make->( SYM, %given ) : SYM->zeros(%given);
    }
    return \@states;
}

sub _packed_names {
    my ($self) = @_;
    my @gates = $self->_gate_names or return;
    my @names;
    for my $stem ( map { $self->_prefix . $_ } qw(i2h h2h) ) {
        for my $kind (qw(weight bias)) {
            push @names, [ "${stem}_$kind", map { "$stem${_}_$kind" } @gates ];
        }
    }
    return @names;
}

sub _taken {
    my ( $self, $values, $name ) = @_;
    return delete $values->{$name} // $self->_refuse("the weights lack $name");
}

sub unpack_weights {
    my ( $self, $given ) = @_;
    my %values = %{$given};
    for ( $self->_packed_names ) {
        my ( $name, @gates ) = @{$_};
        my $packed = $self->_taken( \%values, $name );
        my $rows   = $packed->len / @gates;
        $values{ $gates[$_] } = $packed->slice_axis( axis => 0, begin => $_ * $rows, end => ( $_ + 1 ) * $rows ) for keys @gates;
    }
    return \%values;
}

sub pack_weights {
    my ( $self, $given ) = @_;
    my %values = %{$given};
    for ( $self->_packed_names ) {
        my ( $name, @gates ) = @{$_};
        $values{$name} = AI::MXLoom->nd->concatenate( [ map { $self->_taken( \%values, $_ ) } @gates ] );
    }
    return \%values;
}

sub unroll {
    my ( $self, @arguments ) = @_;
    my @parameters = ( length => REQUIRED, inputs => undef, begin_state => undef, input_prefix => q{}, layout => 'NTC', merge_outputs => undef );
    my %given      = AI::MXLoom::Idioms::Arguments::named( 'unroll', 2, \@parameters, @arguments );
    my $prefix     = delete $given{input_prefix};
    index( $given{layout}, 'T' ) >= 0 or $self->_refuse("the layout '$given{layout}' has no T");
    $self->reset;
    $given{inputs}      //= [ map { SYM->var("${prefix}t${_}_data") } 0 .. $given{length} - 1 ];
    $given{begin_state} //= $self->begin_state;
    my ( $outputs, $states ) = $self->_unroll(%given);
    return ( $outputs, $states ) if !defined $given{merge_outputs};
    return ( $given{merge_outputs} ? $self->_merged( $outputs, %given ) : $self->_steps( $outputs, %given ), $states );
}

sub _unroll {
    my ( $self,   %given )   = @_;
    my ( $states, @outputs ) = $given{begin_state};
    for my $step ( @{ $self->_steps( $given{inputs}, %given ) } ) {
        ( my $output, $states ) = $self->call( $step, $states );
        push @outputs, $output;
    }
    return ( \@outputs, $states );
}

sub _steps {
    my ( $self, $sequence, %given ) = @_;
    if ( ref $sequence eq 'ARRAY' ) {
        return @{$sequence} == $given{length} ? $sequence : $self->_refuse( "a sequence of length $given{length} has " . @{$sequence} . ' steps' );
    }
    return [ @{ SYM->split( $sequence, num_outputs => $given{length}, axis => index( $given{layout}, 'T' ), squeeze_axis => 1 ) } ];
}

sub _merged {
    my ( $self, $sequence, %given ) = @_;
    return $sequence if ref $sequence ne 'ARRAY';
    my $axis = index $given{layout}, 'T';
    return SYM->Concat( ( map { $_->expand_dims( axis => $axis ) } @{$sequence} ), dim => $axis );
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::Cell::Base - what all recurrent cells share

=head1 METHODS

=head2 unroll

    my ( $outputs, $states ) = $cell->unroll( $length, inputs => $data, layout => 'NTC', merge_outputs => 1 );

The graph of a whole sequence. The inputs are one symbol or a list of steps, and by default new variables that begin with
C<input_prefix>. C<merge_outputs> chooses between those two forms for the outputs. It also takes C<begin_state>.

=head2 call

    my ( $output, $next_states ) = $cell->( $input, $states );

Adds one step to a graph.

=head2 begin_state

The states before the first step. They are zeros, or what C<< func => mx->sym->can('var') >> makes.

=head2 state_info, state_shape

The shape and the layout of each state, or only its shape. A length of 0 is the batch's.

=head2 params

Its L<AI::MXLoom::RNN::Params>.

=head2 reset

Restarts the numbering of steps and states, for a new graph.

=head2 unpack_weights, pack_weights

A hash of weights with an array for each gate, and the reverse.

=cut
