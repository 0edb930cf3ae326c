package AI::MXLoom::BucketSentenceIter;

use v5.26;
use warnings;

use parent 'AI::MXLoom::DataIter';

use List::Util qw(first);

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

my @PARAMETERS = (
    sentences     => REQUIRED,
    batch_size    => REQUIRED,
    buckets       => undef,
    invalid_label => -1,
    data_name     => 'data',
    label_name    => 'softmax_label',
    dtype         => 'float32',
    layout        => 'NT',
);

sub new {
    my ( $class, @arguments ) = @_;
    my %given = AI::MXLoom::Idioms::Arguments::named( 'BucketSentenceIter', 2, \@PARAMETERS, @arguments );
    $given{layout} =~ /\A(?:NT|TN)\z/ or AI::MXLoom::Error->throw( value => "the layout must be NT or TN, not '$given{layout}'" );
    my $self      = $class->SUPER::new( batch_size => $given{batch_size} );
    my $sentences = delete $given{sentences};
    %{$self} = ( %given, sentences_of => _by_bucket( $sentences, @given{qw(buckets batch_size)} ) );
    $self->{buckets} = [ sort { $a <=> $b } keys %{ $self->{sentences_of} } ];
    @{ $self->{buckets} } or AI::MXLoom::Error->throw( value => 'no sentence fits a bucket' );
    $self->reset;
    return $self;
}

sub _by_bucket {
    my ( $sentences, $buckets, $batch_size ) = @_;
    my ( %count_of, %sentences_of, $dropped );
    $count_of{ scalar @{$_} }++ for @{$sentences};
    my @lengths = sort { $a <=> $b } $buckets ? @{$buckets} : grep { $_ && $count_of{$_} >= $batch_size } keys %count_of;
    for my $sentence ( @{$sentences} ) {
        my $bucket = first { $_ >= @{$sentence} } @lengths;
        if ($bucket) { push @{ $sentences_of{$bucket} }, $sentence }
        else         { $dropped++ }
    }
    AI::MXLoom::Internal::Log::emit( warning => "$dropped sentences are longer than every bucket" ) if $dropped;
    return \%sentences_of;
}

sub buckets            { my ($self) = @_; return [ map { 0 + $_ } @{ $self->{buckets} } ] }
sub default_bucket_key { my ($self) = @_; return $self->buckets->[-1] }
sub provide_data       { my ($self) = @_; return $self->_described( data_name  => $self->default_bucket_key ) }
sub provide_label      { my ($self) = @_; return $self->_described( label_name => $self->default_bucket_key ) }

sub _described {
    my ( $self, $role, $length ) = @_;
    my @shape = $self->{layout} eq 'NT' ? ( $self->{batch_size}, $length ) : ( $length, $self->{batch_size} );
    return [ AI::MXLoom::DataDesc->new( name => $self->{$role}, shape => \@shape, %{$self}{qw(dtype layout)} ) ];
}

sub _shuffled {
    my @items = @_;
    return @items ? @items[ @{ AI::MXLoom->gluon->data->RandomSampler( scalar @items )->indices } ] : ();
}

sub reset {
    my ($self) = @_;
    my @batches;
    for my $length ( @{ $self->buckets } ) {
        my @sentences = _shuffled( @{ $self->{sentences_of}{$length} } );
        push @batches, [ $length, splice @sentences, 0, $self->{batch_size} ] while @sentences >= $self->{batch_size};
    }
    $self->{waiting} = [ _shuffled(@batches) ];
    return;
}

sub next {
    my ($self) = @_;
    my $batch = shift @{ $self->{waiting} } or return;
    my ( $length, @sentences ) = @{$batch};
    my @padded = map { [ @{$_}, ( $self->{invalid_label} ) x ( $length + 1 - @{$_} ) ] } @sentences;
    my $words  = AI::MXLoom->nd->array( \@padded, dtype => $self->{dtype} );
    my ( $data, $label ) = map { $self->{layout} eq 'NT' ? $_ : $_->T } map { $words->slice_axis( axis => 1, begin => $_, end => $_ + $length ) } 0, 1;
    return AI::MXLoom::DataBatch->new(
        data          => [$data],
        label         => [$label],
        pad           => 0,
        bucket_key    => $length,
        provide_data  => $self->_described( data_name  => $length ),
        provide_label => $self->_described( label_name => $length ),
    );
}

1;

__END__

=head1 NAME

AI::MXLoom::BucketSentenceIter - sentences in batches of similar length

=head1 SYNOPSIS

    mx->rnn->BucketSentenceIter( \@sentences, $batch_size, buckets => [ 10, 20 ], invalid_label => 0 );

=head1 DESCRIPTION

An L<AI::MXLoom::DataIter> that pads each sentence of numbers to the next bucket's length. A word's label is the word
after it. By default there is a bucket for each length that fills a batch. It also takes C<data_name>, C<label_name>,
C<dtype>, and a C<layout> of C<NT> or C<TN>.

=head1 METHODS

=head2 buckets, default_bucket_key

The lengths that are in use, and the greatest.

=cut
