package AI::MXLoom::RNN::ModifierCell;

use v5.26;
use warnings;

use parent 'AI::MXLoom::RNN::Cell::Base';

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

sub _parameters    { return ( 1, base_cell => REQUIRED ) }
sub base_cell      { my ($self) = @_; return $self->{base_cell} }
sub params         { my ($self) = @_; return $self->base_cell->params }
sub state_info     { my ($self) = @_; return $self->base_cell->state_info }
sub begin_state    { my ( $self, @settings ) = @_; return $self->base_cell->begin_state(@settings) }
sub unpack_weights { my ( $self, $values )   = @_; return $self->base_cell->unpack_weights($values) }
sub pack_weights   { my ( $self, $values )   = @_; return $self->base_cell->pack_weights($values) }

package AI::MXLoom::RNN::ZoneoutCell {
    use parent -norequire, 'AI::MXLoom::RNN::ModifierCell';

    sub _parameters { return ( 3, base_cell => AI::MXLoom::RNN::ModifierCell::REQUIRED, zoneout_outputs => 0, zoneout_states => 0 ) }

    sub reset {
        my ($self) = @_;
        delete $self->{previous};
        return $self->SUPER::reset;
    }

    sub _mixed {
        my ( $share, $new, $old ) = @_;
        return $share ? $new->ones_like->Dropout( p => $share )->where( $new, $old ) : $new;
    }

    sub call {
        my ( $self, $inputs, $states ) = @_;
        my ( $output, $after ) = $self->base_cell->call( $inputs, $states );
        $self->{previous} = _mixed( $self->{zoneout_outputs}, $output, $self->{previous} // $output->zeros_like );
        return ( $self->{previous}, [ map { _mixed( $self->{zoneout_states}, $after->[$_], $states->[$_] ) } keys @{$after} ] );
    }
}

package AI::MXLoom::RNN::ResidualCell {
    use parent -norequire, 'AI::MXLoom::RNN::ModifierCell';

    sub _sum { my ( $output, $input ) = @_; return $output->elemwise_add( $input, name => $output->name . '_plus_residual' ) }

    sub call {
        my ( $self, $inputs, $states ) = @_;
        my ( $output, $after ) = $self->base_cell->call( $inputs, $states );
        return ( _sum( $output, $inputs ), $after );
    }

    sub _unroll {
        my ( $self,    %given )  = @_;
        my ( $outputs, $states ) = $self->base_cell->unroll(%given);
        return ( _sum( $outputs, $self->_merged( $given{inputs}, %given ) ), $states ) if ref $outputs ne 'ARRAY';
        my $steps = $self->_steps( $given{inputs}, %given );
        return ( [ map { _sum( $outputs->[$_], $steps->[$_] ) } keys @{$steps} ], $states );
    }
}

package AI::MXLoom::RNN::DropoutCell {
    use parent -norequire, 'AI::MXLoom::RNN::Cell::Base';

    sub _parameters { return ( 1, dropout => AI::MXLoom::RNN::ModifierCell::REQUIRED, prefix => 'dropout_', params => undef ) }

    sub call {
        my ( $self, $inputs, $states ) = @_;
        return ( $self->{dropout} > 0 ? $inputs->Dropout( p => $self->{dropout} ) : $inputs, $states );
    }
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN::ModifierCell - cells that change what another cell gives

=head1 SYNOPSIS

    mx->rnn->ZoneoutCell( $cell, zoneout_outputs => 0.5, zoneout_states => 0.5 );
    mx->rnn->ResidualCell($cell);
    mx->rnn->DropoutCell(0.5);

=head1 DESCRIPTION

While training, zoneout keeps these shares of the outputs and of the states from the step before. A residual cell adds its
input to its output. Dropout goes between the cells of a stack.

=cut
