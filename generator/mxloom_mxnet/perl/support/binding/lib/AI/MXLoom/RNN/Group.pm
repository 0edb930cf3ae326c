package AI::MXLoom::RNN::Group;

use v5.26;
use warnings;

use parent 'AI::MXLoom::RNN::Cell::Base';

use List::Util qw(reduce);

sub _adopt {
    my ( $self, $cell ) = @_;
    push @{ $self->{cells} }, $cell;
    my ( $own, $its ) = map { $_->params->_params } $self, $cell;
    %{$own} = ( %{$own}, %{$its} );
    return;
}

sub _cells      { my ($self) = @_; return @{ $self->{cells} // [] } }
sub state_info  { my ($self) = @_; return [ map { @{ $_->state_info } } $self->_cells ] }
sub begin_state { my ( $self, @settings ) = @_; return [ map { @{ $_->begin_state(@settings) } } $self->_cells ] }

sub unpack_weights { my ( $self, $values ) = @_; return reduce { $b->unpack_weights($a) } $values, $self->_cells }
sub pack_weights   { my ( $self, $values ) = @_; return reduce { $b->pack_weights($a) } $values,   $self->_cells }

sub _states_by_cell {
    my ( $self, $states ) = @_;
    my @left = @{$states};
    return map { [ splice @left, 0, scalar @{ $_->state_info } ] } $self->_cells;
}

package AI::MXLoom::RNN::SequentialCell {
    use parent -norequire, 'AI::MXLoom::RNN::Group';

    sub _parameters { return ( 0, params => undef ) }
    sub add         { my ( $self, $cell ) = @_; return $self->_adopt($cell) }

    sub call {
        my ( $self, $data, $states ) = @_;
        my @states = $self->_states_by_cell($states);
        ( $data, $states[$_] ) = $self->{cells}[$_]->call( $data, $states[$_] ) for keys @states;
        return ( $data, [ map { @{$_} } @states ] );
    }

    sub _unroll {
        my ( $self, %given )  = @_;
        my ( $data, @states ) = ( $given{inputs}, $self->_states_by_cell( $given{begin_state} ) );
        for my $layer ( keys @states ) {
            my @own = ( inputs => $data, begin_state => $states[$layer], merge_outputs => $layer == $#states ? $given{merge_outputs} : undef );
            ( $data, $states[$layer] ) = $self->{cells}[$layer]->unroll( %given, @own );
        }
        return ( $data, [ map { @{$_} } @states ] );
    }
}

package AI::MXLoom::RNN::BidirectionalCell {
    use parent -norequire, 'AI::MXLoom::RNN::Group';

    use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

    sub _parameters { return ( 2, l_cell => REQUIRED, r_cell => REQUIRED, output_prefix => 'bi_', params => undef ) }
    sub _set_up     { my ($self) = @_; $self->_adopt($_) for @{$self}{qw(l_cell r_cell)}; return }

    sub _unroll {
        my ( $self, %given ) = @_;
        my @steps  = @{ $self->_steps( $given{inputs}, %given ) };
        my @states = $self->_states_by_cell( $given{begin_state} );
        my %shared = ( %given, merge_outputs => 0 );
        my ( $forward,  $left )  = $self->{l_cell}->unroll( %shared, inputs => \@steps,            begin_state => $states[0] );
        my ( $backward, $right ) = $self->{r_cell}->unroll( %shared, inputs => [ reverse @steps ], begin_state => $states[1] );
        my @outputs = map { $forward->[$_]->Concat( $backward->[ -1 - $_ ], dim => 1, name => "$self->{output_prefix}t$_" ) } keys @steps;
        return ( \@outputs, [ $left, $right ] );
    }
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::Group - cells that are made of other cells

=head1 SYNOPSIS

    mx->rnn->SequentialRNNCell->add($cell);
    mx->rnn->BidirectionalCell( $left, $right, output_prefix => 'bi_' );

=head1 DESCRIPTION

In a stack, each cell gets the output of the one below. A bidirectional cell can only be unrolled, and gives a list of
states for each direction.

=cut
