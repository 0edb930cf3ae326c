package AI::MXLoom::RNN;

use v5.26;
use warnings;

use Symbol ();

use AI::MXLoom ();
use AI::MXLoom::BucketSentenceIter;
use AI::MXLoom::Idioms::Arguments;
use AI::MXLoom::RNN::ConvCell;
use AI::MXLoom::RNN::FusedCell;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

sub RNNParams          { shift; return AI::MXLoom::RNN::Params->new(@_) }
sub RNNCell            { shift; return AI::MXLoom::RNN::Cell->new(@_) }
sub FusedRNNCell       { shift; return AI::MXLoom::RNN::FusedCell->new(@_) }
sub SequentialRNNCell  { shift; return AI::MXLoom::RNN::SequentialCell->new(@_) }
sub ConvRNNCell        { shift; return AI::MXLoom::RNN::ConvCell->new(@_) }
sub BucketSentenceIter { shift; return AI::MXLoom::BucketSentenceIter->new(@_) }

# Perl reads `Package::Class->new` as a call of the subroutine of that name, without an invocant.
for my $name (qw(LSTMCell GRUCell ConvLSTMCell ConvGRUCell BidirectionalCell DropoutCell ZoneoutCell ResidualCell)) {
    my $class = __PACKAGE__ . "::$name";
    *{ Symbol::qualify_to_ref($class) } = sub { shift // return $class; $class->new(@_) };
}

sub encode_sentences {
    my ( undef, @arguments ) = @_;
    my @parameters = ( sentences => REQUIRED, vocab => undef, invalid_label => -1, invalid_key => "\n", start_label => 0 );
    my %given      = AI::MXLoom::Idioms::Arguments::named( 'encode_sentences', 1, \@parameters, @arguments );
    my $vocabulary = $given{vocab} // { $given{invalid_key} => $given{invalid_label} };
    my $next       = $given{start_label};
    my $new_number = sub {
        AI::MXLoom::Error->throw( value => "encode_sentences: the vocabulary lacks '$_[0]'" ) if $given{vocab};
        $next++ if $next == $given{invalid_label};
        return $next++;
    };
    my @encoded = map { [ map { $vocabulary->{$_} // ( $vocabulary->{$_} = $new_number->($_) ) } @{$_} ] } @{ $given{sentences} };
    return ( \@encoded, $vocabulary );
}

sub _listed { my ($cells) = @_; return ref $cells eq 'ARRAY' ? @{$cells} : $cells }

sub save_rnn_checkpoint {
    my ( undef, $cells, @checkpoint ) = @_;
    my ( $prefix, $epoch, $symbol, $arguments, $states ) = @checkpoint;
    $arguments = $_->unpack_weights($arguments) for _listed($cells);
    return AI::MXLoom::Internal::Call::function( 'model.save_checkpoint', undef, $prefix, $epoch, $symbol, $arguments, $states );
}

sub load_rnn_checkpoint {
    my ( undef, $cells, $prefix, $epoch ) = @_;
    my ( $symbol, $arguments, $states ) = AI::MXLoom->model->load_checkpoint( $prefix, $epoch );
    $arguments = $_->pack_weights($arguments) for _listed($cells);
    return ( $symbol, $arguments, $states );
}

sub do_rnn_checkpoint {
    my ( $class, $cells, $prefix, $period ) = @_;
    return sub {
        my ( $epoch, @model ) = @_;
        $class->save_rnn_checkpoint( $cells, $prefix, $epoch + 1, @model ) if ( $epoch + 1 ) % ( $period || 1 ) == 0;
    };
}

1;

__END__

=head1 NAME

AI::MXLoom::RNN - recurrent cells that build graphs for a module, as C<< mx->rnn >>

=head1 SYNOPSIS

    my $stack = mx->rnn->SequentialRNNCell;
    $stack->add( mx->rnn->LSTMCell( 200, prefix => "lstm_l${_}_" ) ) for 0, 1;
    my ( $outputs, $states ) = $stack->unroll( 35, inputs => $embedded, merge_outputs => 1 );

=head1 CONSTRUCTORS

Every cell has the methods of L<AI::MXLoom::RNN::Cell::Base>.

=over

=item C<RNNCell>, C<LSTMCell>, C<GRUCell>: see L<AI::MXLoom::RNN::Cell>

=item C<ConvRNNCell>, C<ConvLSTMCell>, C<ConvGRUCell>: see L<AI::MXLoom::RNN::ConvCell>

=item C<FusedRNNCell>: see L<AI::MXLoom::RNN::FusedCell>

=item C<SequentialRNNCell>, C<BidirectionalCell>: see L<AI::MXLoom::RNN::Group>

=item C<DropoutCell>, C<ZoneoutCell>, C<ResidualCell>: see L<AI::MXLoom::RNN::ModifierCell>

=item C<RNNParams>: see L<AI::MXLoom::RNN::Params>

=item C<BucketSentenceIter>: see L<AI::MXLoom::BucketSentenceIter>

=back

=head1 FUNCTIONS

=head2 encode_sentences

    my ( $numbers, $vocabulary ) = mx->rnn->encode_sentences( \@sentences, invalid_label => 0, start_label => 1 );

Numbers the words of each sentence. With C<vocab> it uses that vocabulary, and an unknown word is an error.

=head2 save_rnn_checkpoint, load_rnn_checkpoint

They take one or more cells, the prefix and the epoch; the first also the symbol, the arguments and the auxiliary states,
which the second returns. The file has an array for each gate, which fused and unfused cells both load.

=head2 do_rnn_checkpoint

    mx->rnn->do_rnn_checkpoint( $cells, $prefix, $period )

A callback for the end of an epoch, which saves such a checkpoint.

=cut
